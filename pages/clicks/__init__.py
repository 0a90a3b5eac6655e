"""The menu's part “Clicks”: its pages, and the widgets that only they use."""
