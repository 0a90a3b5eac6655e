"""Users and their weeks: trail geometry, features and named patterns."""
