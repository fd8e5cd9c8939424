"""Stage 1: populations, and samples drawn from them."""
