"""Models, behind small protocols."""
