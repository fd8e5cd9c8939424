"""Starting jobs cheaply: a client for each, and one server that forks them."""
