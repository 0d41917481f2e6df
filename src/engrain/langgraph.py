"""Engrain as a LangGraph store. It needs the `langgraph` extra."""

try:
    import langgraph.store.base as _base  # noqa: F401
except ImportError as error:
    raise ImportError(
        "engrain.langgraph needs LangGraph's store package. "
        "Install it with: pip install 'engrain[langgraph]'"
    ) from error

from engrain.interfaces.langgraph.store import EngrainStore

__all__ = ["EngrainStore"]
