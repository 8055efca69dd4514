"""The `evalcore` command."""
