"""Running an experiment in the caller's own process, as from a notebook."""
