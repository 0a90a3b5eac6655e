"""The ways in which a click comes into the queue: one module for each, which defines `CAUSE`."""
