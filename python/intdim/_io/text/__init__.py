"""Text tables. The core parses their cells, and this package decides where they are."""
