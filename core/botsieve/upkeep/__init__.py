"""Backup, restore, erasure and retention."""
