"""Everything that leaves the workspace as a file. `export.export` is the way in."""
