"""One module a file format. Each turns a file into batches of text cells with line numbers."""
