"""The HTTP API, and the guard that stands before it and before the console."""
