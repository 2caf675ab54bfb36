"""insitu's logger. Nothing that is logged holds a password or a cell."""

import logging
import traceback

log = logging.getLogger("insitu")


def log_bug(error: BaseException) -> None:
    """Logs where an unexpected error came from. Its message is left out, since it may quote anything."""
    log.debug("Traceback of a %s:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
