"""`engrain serve`: memory over REST and MCP, for the holders of tokens."""
