"""Questions about a user's own table or spectrum."""
