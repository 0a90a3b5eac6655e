"""Frames in, Plotly figures and pydeck decks out."""
