"""`difference`, and the tests behind it."""
