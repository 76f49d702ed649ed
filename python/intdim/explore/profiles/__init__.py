"""The dimension of each of many data sets."""
