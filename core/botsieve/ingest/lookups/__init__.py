"""What is known offline of an address or a user agent."""
