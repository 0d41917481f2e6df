"""Prose in a checkout: its sections, the code that they name, and how well they answer."""
