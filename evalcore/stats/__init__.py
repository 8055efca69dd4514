"""Pure functions over arrays: intervals, agreement, sampling and the corrected pass rate."""
