"""The files of a workspace, and how they change without being torn by a crash."""
