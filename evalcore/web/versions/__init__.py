"""The tabs of the Versions and balance screen."""
