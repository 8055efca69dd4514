"""Where questions come from, and the widgets beside a draft."""
