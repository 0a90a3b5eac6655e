"""What the log shows of those who made some clicks: their `visits`, and a `summary` in one line."""
