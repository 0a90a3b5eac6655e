"""Botsieve finds bot clicks and location crawlers, and records what analysts decide."""
