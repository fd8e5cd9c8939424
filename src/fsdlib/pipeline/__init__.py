"""From an experiment's YAML file to keyed artifacts: config, keys, storage and jobs."""
