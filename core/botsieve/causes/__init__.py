"""The ways in which a click comes into the queue."""
