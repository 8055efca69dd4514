"""Where questions come from, and the checks on a draft. Nothing here reads the workspace."""
