"""`estimate`: it measures the data, and small networks weigh the evidence."""
