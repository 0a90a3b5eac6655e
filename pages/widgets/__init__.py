"""Widgets that several parts of the menu share."""
