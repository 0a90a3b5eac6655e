"""What a change would do to the months, their clicks and the bills, before it is made."""
