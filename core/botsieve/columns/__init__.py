"""The columns of clicks, requests and orders. Storage, imports and erasure follow `tables.py`."""
