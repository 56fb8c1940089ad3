"""A camera or a microphone that pages offer over the bridge. One page holds it at a time."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from robolab_ros.errors import RefusedError
from robolab_ros.graph.inputs import BrowserTopics, DeviceRelease
from robolab_ros.nodes.base import LabNode

_TICK_S = 0.25
# Counted in ticks, so that a stall of this process is not held against the page.
_SILENT_TICKS = 12
# A release can overtake the last picture or sound, which travels on another topic.
_STRAGGLER_S = 0.3
_MAX_PAGE_CHARS = 64

_FAREWELLS = {
    "stopped": 'the browser\'s {0} is off: press "Use my {0}" to start it',
    "hidden": "the browser's {0} is paused: bring its tab to the front",
    "closed": 'the page that had the {0} was closed: press "Use my {0}" to go on',
    "unplugged": 'the browser\'s {0} was unplugged: plug it in, and press "Use my {0}"',
    "silent": 'the page that had the {0} has gone quiet: press "Use my {0}" to go on',
}


class BrowserDevice:
    """The first page to send holds the device, until it lets go or falls silent. The others are ignored."""

    def __init__(
        self,
        node: LabNode,
        topics: BrowserTopics,
        page_of: Callable[[Any], str],
        taken: Callable[[], object],
        deliver: Callable[[Any, bool], object],
        released: Callable[[str], object],
    ) -> None:
        """`deliver` gets each of the holder's messages, and whether its user shares it.

        `released` gets a sentence for the user.
        """
        self._node, self._name = node, topics.device
        self._page_of, self._taken, self._deliver, self._released = page_of, taken, deliver, released
        self.holder = ""
        self._silent_ticks = 0
        self._left = "", 0.0
        self._watch = node.every(_TICK_S, self._tick)
        self._watch.cancel()
        node.subscribe(topics.private, partial(self._on_message, shared=False))
        node.subscribe(topics.shared, partial(self._on_message, shared=True))
        node.receive(topics.release, self._on_release)

    def _on_message(self, message: Any, shared: bool) -> None:
        page = self._page_of(message)
        if not 0 < len(page) <= _MAX_PAGE_CHARS:
            raise RefusedError(f"a page names itself in 1 to {_MAX_PAGE_CHARS} characters")
        if not self.holder and not (page == self._left[0] and time.monotonic() < self._left[1]):
            self.holder = page
            self._watch.reset()
            self._taken()
        if page == self.holder:
            self._silent_ticks = 0
            self._deliver(message, shared)

    def _on_release(self, release: DeviceRelease) -> None:
        # A page that closes is hidden first, and its last word is the one to show.
        if release.page and release.page == (self.holder or self._left[0]):
            self._left = release.page, time.monotonic() + _STRAGGLER_S
            self._let_go(release.reason)

    def _tick(self) -> None:
        self._silent_ticks += 1
        if self._silent_ticks > _SILENT_TICKS:
            self._let_go("silent")

    def _let_go(self, reason: str) -> None:
        self.holder = ""
        self._watch.cancel()
        self._released(_FAREWELLS[reason].format(self._name))
