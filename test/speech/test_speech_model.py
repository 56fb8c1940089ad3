"""Which model is asked for, through the real client, of a hub on loopback that has none."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.voices import speak
from robolab_ros.speech import model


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


def test_the_english_and_the_multilingual_model_never_stand_for_each_other(tmp_path, monkeypatch):
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path))

    def convert(files, folder):
        folder.mkdir()
        (folder / "model.bin").write_text(files)

    monkeypatch.setattr(model, "_convert", convert)
    monkeypatch.setattr(model, "_download", lambda name, _: (f"openai/whisper-{name}", name))
    folders = [model.speech_model(name) for name in ("tiny", "tiny.en", "tiny")]
    assert [(folder / "model.bin").read_text() for folder in folders] == ["tiny", "tiny.en", "tiny.en"]


@pytest.mark.parametrize(("lang_ids", "is_english"), [("[]", True), ("[50259]", False)])
def test_a_model_that_an_earlier_release_converted_is_known_by_its_content(
    tmp_path, monkeypatch, lang_ids, is_english
):
    monkeypatch.setenv("ROBOLAB_CACHE_DIR", str(tmp_path))
    (folder := tmp_path / "whisper-base-v1").mkdir()
    (folder / "model.bin").touch()
    (folder / "config.json").write_text(f'{{"lang_ids": {lang_ids}}}')
    assert model.speech_model("base") == folder
    assert model.cached_speech_model("base.en") == (folder if is_english else None)
