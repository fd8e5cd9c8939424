"""What `fsd predict` finds in a spectrum."""
