"""The one exception that Engrain raises, and the logger that carries its warnings."""

import logging

logger = logging.getLogger("engrain")

CLOSED = "This engine is closed. Open a new one."


class EngrainError(Exception):
    """Something that the caller can put right. The message names the cause and the fix."""
