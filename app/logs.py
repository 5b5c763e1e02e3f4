"""The service's log, which never holds a user's text."""

import logging
import traceback

log = logging.getLogger("coattend")


def log_to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for logger in (log, logging.getLogger("uvicorn")):
        logger.setLevel(logging.INFO)


def log_failure(what: str, error: BaseException) -> None:
    """Logs the type and the traceback. The message is left out, because it can quote the input."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s failed with %s:\n%s", what, type(error).__name__, frames.rstrip())
