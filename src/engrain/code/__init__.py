"""The code graph: discovery, extraction, linking and search."""
