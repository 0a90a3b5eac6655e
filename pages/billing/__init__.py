"""The menu's part “Billing”: its pages, and the widgets that only they use."""
