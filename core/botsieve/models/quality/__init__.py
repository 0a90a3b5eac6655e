"""How good a model is, and whether it still is."""
