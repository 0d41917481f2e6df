"""The one exception that Engrain raises, and the logger that carries its warnings."""

import logging

logger = logging.getLogger("engrain")

CLOSED = "This engine is closed. Open a new one."


class EngrainError(Exception):
    """Something that the caller can put right. The message names the cause and the fix."""


class UnavailableError(EngrainError):
    """The fault is the store's and not the request's, so the same call may work later."""


class ForbiddenError(EngrainError):
    """The caller lacks the access that this needs."""
