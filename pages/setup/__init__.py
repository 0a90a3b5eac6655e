"""The menu's part “Set-up”: its pages, and the widgets that only they use."""
