"""Crawls that are not one user's whole week: groups of ids, and stretches of one account."""
