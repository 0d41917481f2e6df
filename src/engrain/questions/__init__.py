"""Questions about the code graph, each answered within a budget."""
