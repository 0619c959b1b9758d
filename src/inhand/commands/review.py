"""A local page for checking and correcting bouts."""

import logging
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from inhand.review.desk import Desk
from inhand.review.server import ReviewServer

log = logging.getLogger(__name__)


def review(result: str | Path, *, port: int = 0, browser: bool = True) -> None:
    """Serves the page until Ctrl-C. Every change is saved as it is made.

    Args:
        result: One recording's result folder.
        port: On the loopback. 0 takes any free one.
        browser: Whether to open the page.
    """
    with serving(result, port) as address, suppress(KeyboardInterrupt):
        log.warning("Review at %s (Ctrl-C stops it)", address)
        if browser:
            webbrowser.open(address)
        while True:
            time.sleep(60)


@contextmanager
def serving(result: str | Path, port: int = 0) -> Iterator[str]:
    """Yields the page's address. Afterwards the tables and the report are up to date."""
    with closing(Desk(Path(result))) as desk, ReviewServer(desk, port) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.address
        finally:
            server.shutdown()
