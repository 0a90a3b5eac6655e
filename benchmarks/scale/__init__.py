"""The product at a real site's size, each figure beside its baseline from the same run."""
