"""Estimators on the directions to a point's neighbours."""
