"""The click model: its examples, training, scoring and explanations."""
