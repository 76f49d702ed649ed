"""Neighbour lists from other libraries: checked, sorted, and cleared of duplicates."""
