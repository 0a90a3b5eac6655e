"""Trails and traffic as pydeck decks, over a bundled base map."""
