"""Memory in and out: the log as JSON Lines, and facts, chats and queries from people's files."""
