"""What a config file may say, and its validation."""
