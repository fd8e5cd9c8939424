"""Stage 3: the choice of V_J, the split of the risk and the geometry of the design."""
