"""Who may do what: roles, people and tokens."""
