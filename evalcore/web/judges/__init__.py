"""The parts of the screens that set up, run and improve judges."""
