"""What the Snakefile asks of the plan."""
