"""Reading the files of users, as people save them."""
