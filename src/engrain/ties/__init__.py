"""Memories about code: where memory and the code graph meet."""
