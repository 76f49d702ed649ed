"""Estimators on how counts of pairs, boxes or centres grow with the scale."""
