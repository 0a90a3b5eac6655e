"""What is known of a click before any model: its features."""
