"""The second and later tabs of the screens that have several."""
