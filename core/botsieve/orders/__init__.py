"""Which clicks led to orders, and how many orders any clicks should have led to."""
