"""The menu's part “Users”: its pages, and the widgets that only they use."""
