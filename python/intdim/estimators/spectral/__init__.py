"""Estimators on principal components, of all the data or of its regions."""
