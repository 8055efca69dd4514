"""The review card, and the larger views of the screens under Review."""
