"""Rows in files: their formats, and reading them a block at a time."""
