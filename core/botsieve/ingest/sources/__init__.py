"""Where files come from: paths, uploads and the server."""
