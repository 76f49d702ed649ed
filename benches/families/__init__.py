"""Families of simulated data whose number of degrees of freedom is known."""
