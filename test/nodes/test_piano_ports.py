"""`robolab piano --midi-in --midi-out-port`, between a keyboard and a synthesiser, and in MuJoCo."""

import json

import psutil
import pytest

from harness.jack import jack_server, virtual_port
from harness.live import Live
from harness.waiting import wait_until
from robolab_ros.errors import InputError
from robolab_ros.graph import piano_topics as topics
from robolab_ros.piano import read_score
from robolab_ros.piano.playing.live.ports import chosen_port


def test_a_keyboard_is_copied_to_a_synthesiser_and_unplugging_it_releases_every_note():
    pytest.importorskip("mujoco")
    with jack_server() as env, virtual_port("Synth", listens=True) as synth, Live(env) as live:
        sounding = {}

        def sounds(wanted):
            while received := synth.get_message():
                status, number, value = received[0]
                sounding[number if status != 0xB0 else f"controller {number}"] = status != 0x80 and value
            return {name for name, value in sounding.items() if value} == wanted

        with virtual_port("Stage Piano") as keyboard:
            with pytest.raises(
                InputError, match=r"no MIDI input 'organ'; the MIDI inputs are: .*'Stage Piano:midi'"
            ):
                chosen_port("in", "organ")
            ports = ("--midi-in", "stage", "--midi-out-port", "Synth", "--live-delay-s", 1.0)
            files = ("--report", "r.json", "--score-out", "s.musicxml")
            world = ("--keys", 25, "--engine", "mujoco")
            live.start("piano", *world, "--without", "bridge,piano_audio", *ports, *files)
            libraries = " ".join(each.path for each in psutil.Process(live.pid("physics_sim")).memory_maps())
            assert "libmujoco" in libraries and "pybullet" not in libraries
            live.wait_for(topics.TRANSPORT, lambda state: state["live"] and state["take"])
            live.let_pass(0.5)
            keyboard.send_message([0x90, 60, 40])
            keyboard.send_message([0x90, 64, 100])
            live.until(lambda: sounds({60, 64}), "the chord")
            assert (sounding[60], sounding[64]) == pytest.approx((40, 100), abs=5)
        live.until(lambda: sounds(set()), "the keys to be released")
        live.health_of("piano_midi_in", lambda node: "unplugged" in node["message"])

        with virtual_port("Stage Piano") as keyboard:
            live.health_of("piano_midi_in", lambda node: "connected" in node["message"])
            keyboard.send_message([0x90, 67, 80])
            live.until(lambda: sounds({67}), "a note from the keyboard that is plugged in again")
            live.wait_for(topics.REPORT, lambda report: report["notes"]["played"] == 3)
            assert live.stop() == 0
        wait_until(lambda: sounds(set()), "the last key to be released")
        report = json.loads((live.folder / "r.json").read_text())
        assert [row["pitch"] for row in report["per_note"]] == [60, 64, 67] and not report["notes"]["extra"]
        written = read_score(live.folder / "s.musicxml").notes
        assert sorted((note.pitch, note.finger) for note in written) == [
            (row["pitch"], row["finger"]) for row in report["per_note"]
        ]
