"""The map of the code: its communities, its hubs, and where each is drawn."""
