"""Reading a user's table or list of eigenvalues, as people save them."""
