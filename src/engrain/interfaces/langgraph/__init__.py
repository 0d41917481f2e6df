"""LangGraph's store, on nothing but the public methods of an engine, local or remote."""
