"""Files in, stored clicks and requests out. `load` is the way in."""
