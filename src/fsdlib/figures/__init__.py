"""Stage 5: one style, a few kinds of plot and the gallery."""
