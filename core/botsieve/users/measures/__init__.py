"""The families of measures that a week's features are made of."""
