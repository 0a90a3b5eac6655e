"""Backup, restore, erasure, retention and a change of time zone."""
