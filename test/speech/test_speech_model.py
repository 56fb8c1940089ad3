"""Which model is asked for, through the real client, of a hub on loopback that has none."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.voices import speak


@pytest.mark.parametrize(
    ("status", "repositories"),
    [
        (403, ["whisper-base.en", "whisper-base"]),
        (404, ["whisper-base.en", "whisper-base"]),
        # A passing fault must not leave the poorer model in the cache for good.
        (400, ["whisper-base.en"]),
    ],
)
def test_the_multilingual_model_stands_in_only_for_one_that_the_hub_lacks(
    robolab, tmp_path, status, repositories
):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path.split("/")[2])
            self.send_error(status)

    memo = speak("create a red cube", "en-us", tmp_path / "memo.wav")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "NO_PROXY": "127.0.0.1",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "ROBOLAB_CACHE_DIR": str(tmp_path / "cache"),
            "ROBOLAB_SPEECH_MODEL": "base",
        }
        done = robolab("hear", memo, env=environment)
        server.shutdown()
    assert list(dict.fromkeys(asked)) == repositories
    assert done.returncode == 1 and f"cannot fetch openai/{repositories[-1]} " in done.stderr
