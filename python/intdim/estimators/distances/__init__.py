"""Estimators on the distances to a point's neighbours."""
