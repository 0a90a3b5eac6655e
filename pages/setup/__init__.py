"""The pages that set the workspace up, and the widgets that only they use."""
