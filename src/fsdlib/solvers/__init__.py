"""Numerical routes to a minimiser, and the rule that only a certified one is returned."""
