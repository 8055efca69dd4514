"""The app: its shell, shared widgets, API, sign-in and translations."""
