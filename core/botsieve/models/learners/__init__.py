"""The algorithms, and the recipes that fit them."""
