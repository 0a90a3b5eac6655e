"""The pages on clicks, and the widgets that only they use."""
