"""Models that score clicks and users, with their evaluation and explanations."""
