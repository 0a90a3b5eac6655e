"""Say which URLs of a server's log are clicks, by their shapes, and count the stored logs again."""
