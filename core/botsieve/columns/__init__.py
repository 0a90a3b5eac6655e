"""The columns of clicks and requests. Storage, imports and erasure all follow `tables.py`."""
