"""What answers a store that disputes its bill: a profile of the billed clicks, and its own list."""
