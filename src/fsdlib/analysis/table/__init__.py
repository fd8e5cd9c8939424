"""What `fsd analyze` finds in a table."""
