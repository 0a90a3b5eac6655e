"""One module for each export, with its definition as `EXPORT`.

The command's help reads them all, so they import whatever is slow to load only where it is used.
"""
