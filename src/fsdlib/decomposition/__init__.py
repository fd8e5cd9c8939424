"""The split of a fit and of its risk over V_J and V_Jc."""
