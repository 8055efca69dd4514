"""Asking named people for work, and following how it goes."""
