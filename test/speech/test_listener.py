import itertools
import time
from contextlib import closing

import numpy as np

from harness.waiting import wait_until
from robolab_ros.speech import listener


def test_the_computers_microphone_is_reported_until_it_is_turned_off(monkeypatch):
    streams, said = set(), []

    def microphone():
        streams.add(stream := object())
        try:
            for _ in itertools.count():
                time.sleep(0.01)
                yield np.zeros(160, np.float32)
        finally:
            streams.remove(stream)

    monkeypatch.setattr(listener, "microphone_sound", microphone)
    monkeypatch.setattr(listener, "require_speech", int)
    monkeypatch.setattr(listener.Listener, "_load", lambda *_: None)
    monkeypatch.setattr(listener.Listener, "_hear", lambda _, sound, __: list(sound))
    with closing(listener.Listener("", "", None, print, said.append)) as ear:
        ear.listen(None)
        wait_until(lambda: said[-1].own_device and streams, "the microphone")
        ear.turn_microphone_off()
        wait_until(lambda: said[-1].state == "off", "its end")
        assert not said[-1].own_device and not streams
