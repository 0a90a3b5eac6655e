"""Real logs with no labels, each measured from import to queue as it ships."""
