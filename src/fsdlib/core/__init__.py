"""Numerical tools that know nothing of problems or methods."""
