"""Populations, their subspaces, and samples drawn from them."""
