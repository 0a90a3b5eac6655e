"""Scoring on a Dask cluster, by the functions that one machine uses. Needs the extra `cluster`."""
