"""Arrays in, coefficients out: one module for each method."""
