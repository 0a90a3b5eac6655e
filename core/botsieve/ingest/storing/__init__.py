"""From read rows to the workspace: staged, set against the stored ones, and written."""
