"""Filters on clicks: data with one text form, compiled to SQL with every value bound."""
