"""The parts of the settings screens."""
