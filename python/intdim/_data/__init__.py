"""What users bring, checked and turned into the points that the core holds."""
