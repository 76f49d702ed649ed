"""Estimators on the shape and the length of a graph of the points."""
