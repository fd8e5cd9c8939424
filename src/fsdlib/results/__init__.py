"""Statistics of an experiment's results, and the checks on them."""
