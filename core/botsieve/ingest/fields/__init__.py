"""From cells of text to typed values, and from those to clicks and requests."""
