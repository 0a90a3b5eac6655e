"""Databases and buckets: how they are named and opened, and that no password is ever repeated."""
