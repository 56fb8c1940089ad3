import numpy as np
import pytest
import soundfile

from robolab_ros.paths import page_dir
from robolab_ros.physics.midi_event import MidiEvent
from robolab_ros.piano.sound.midi_output import MidiOutput
from robolab_ros.piano.sound.sampler import Sampler
from robolab_ros.piano.sound.samples import RATE_HZ, load_samples
from robolab_ros.piano.sound.speaker import DELAY_S, Playout
from robolab_ros.piano.sound.wav import WavRecorder

ON, OFF, PEDAL_DOWN, PEDAL_UP = (0x90, 69, 90), (0x80, 69, 0), (0xB0, 64, 127), (0xB0, 64, 0)


@pytest.fixture(scope="module", params=["recorded", "synthesised"])
def bank(request, tmp_path_factory):
    if request.param == "synthesised":
        bank = load_samples(tmp_path_factory.mktemp("empty"))
        assert "not installed" in bank.warning
    elif not page_dir().is_dir():
        pytest.skip("the page, which brings the samples, is not built")
    else:
        bank = load_samples()
        assert not bank.warning and len(bank.recordings) == 30
    return bank


def loudness(frames):
    return float(np.sqrt(np.mean(np.square(frames))))


def sound_after(bank, *messages, wait_s=0.6):
    sampler = Sampler(bank)
    for message in messages:
        sampler.handle(message)
        sampler.render(500)
    sampler.render(round(wait_s * RATE_HZ))
    return sampler.render(RATE_HZ // 2)


@pytest.mark.parametrize("pitch", [59, 60, 61, 70, 83])
def test_each_note_sounds_at_its_pitch(bank, pitch):
    frames = sound_after(bank, (0x90, pitch, 90), wait_s=0.05)
    peak_hz = np.abs(np.fft.rfft(frames.sum(axis=1), 4 * RATE_HZ)).argmax() / 4
    # The octave may be the strongest partial.
    semitones = 12 * np.log2(peak_hz / 440) + 69 - pitch
    assert min(abs(semitones), abs(semitones - 12)) < 0.2


def test_a_harder_stroke_is_louder_and_no_chord_clips(bank):
    soft, hard = (loudness(sound_after(bank, (0x90, 60, velocity))) for velocity in (40, 120))
    assert hard > 3 * soft > 0
    assert np.abs(sound_after(bank, *((0x90, pitch, 127) for pitch in range(21, 109)), wait_s=0)).max() <= 1


def test_the_pedal_holds_a_released_note_until_it_lifts(bank):
    assert loudness(sound_after(bank, ON, PEDAL_DOWN, OFF)) > 1e-3
    for messages in ([ON, OFF], [ON, PEDAL_DOWN, OFF, PEDAL_UP], [ON, PEDAL_DOWN, (0xB0, 123, 0)]):
        assert loudness(sound_after(bank, *messages)) < 1e-5


def test_a_wav_has_the_note_at_its_time_and_plays_even_if_never_closed(bank, tmp_path):
    recorder = WavRecorder(tmp_path / "a.wav", bank)
    recorder.add(MidiEvent(0.5, ON, ""))
    recorder.add(MidiEvent(1.0, OFF, ""))
    unclosed, rate_hz = soundfile.read(tmp_path / "a.wav")
    recorder.close()
    level = np.abs(unclosed).max(axis=1)
    assert np.argmax(level > 0.05 * level.max()) / rate_hz == pytest.approx(0.5, abs=0.005)
    assert len(unclosed) == RATE_HZ < soundfile.info(tmp_path / "a.wav").frames


def test_events_that_arrive_in_a_burst_sound_as_far_apart_as_their_stamps(bank):
    playout, heard = Playout(sampler := Sampler(bank)), []
    rendered, render, handle = [0], sampler.render, sampler.handle
    sampler.render = lambda count: rendered.append(count) or render(count)
    sampler.handle = lambda data: heard.append(sum(rendered) / RATE_HZ) or handle(data)
    for time_s in (100.0, 100.013, 100.04):
        playout.add(MidiEvent(time_s, ON, ""))
    assert sum(len(playout.read(1024)) for _ in range(43)) == 43 * 1024
    # A second has passed for the listener and hardly any on the clock, as in slow motion.
    playout.add(MidiEvent(100.1, OFF, ""))
    playout.read(8192)
    assert np.array(heard) - DELAY_S == pytest.approx([0, 0.013, 0.04, 43 * 1024 / RATE_HZ], abs=1e-4)


def test_damaged_samples_fall_back_with_the_cause(tmp_path):
    (tmp_path / "C4v10.mp3").write_bytes(b"not sound")
    assert "cannot be read" in load_samples(tmp_path).warning


def test_a_pause_releases_everything_once_and_a_resume_strikes_nothing():
    output = MidiOutput()
    assert len(output.pass_on([MidiEvent(0, ON, "tip"), MidiEvent(0, PEDAL_DOWN, "pedal")])) == 2
    assert [event.data for event in output.silence(1)] == [OFF, PEDAL_UP]
    assert output.silence(1) == []
    assert [event.data for event in output.resume(1)] == [PEDAL_DOWN]
    assert output.pass_on([MidiEvent(2, OFF, "tip")]) == []
