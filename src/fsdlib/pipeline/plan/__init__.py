"""From validated config to the requests that jobs carry out, each under its key."""
