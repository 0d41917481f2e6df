"""Events, their fold, and what is true for a reader."""
