"""The estimator classes: a base, shared parts, and families that never import each other."""
