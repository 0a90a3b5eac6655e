"""One command for every night: import, score, export, look after the workspace, and tell."""
