"""What everyday work costs as a workspace grows, each beside its baseline from the same run."""
