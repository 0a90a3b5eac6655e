"""The pages on bills and reports, and the widgets that only they use."""
