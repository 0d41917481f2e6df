"""Making an anchor for a symbol, and finding the symbol again. Nothing here knows of memories."""
