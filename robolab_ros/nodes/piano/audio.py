"""Sounds `piano/midi`, and hears nothing else."""

from pathlib import Path

from sensor_msgs.msg import Joy

from robolab_ros.errors import OutputError, RobolabError
from robolab_ros.graph import piano_topics
from robolab_ros.graph.demo import Demo
from robolab_ros.graph.demos.piano import MUTE, VOLUME, WAV
from robolab_ros.graph.piano_messages import event_from_joy
from robolab_ros.nodes.base import LabNode
from robolab_ros.outputs import unused
from robolab_ros.piano.messages import SoundState
from robolab_ros.piano.sound.sampler import Sampler
from robolab_ros.piano.sound.samples import load_samples
from robolab_ros.piano.sound.speaker import Playout, Speaker
from robolab_ros.piano.sound.wav import WavRecorder

_LONGEST_GAP_S = 10.0
_DEVICE_CHECK_S = 2.0


class PianoAudio(LabNode):
    def __init__(self, demo: Demo) -> None:
        super().__init__(demo, "piano_audio")
        self._sound_out = self.publisher(piano_topics.SOUND)
        self._speaker: Speaker | None = None
        self._wav: WavRecorder | None = None
        self._wav_fault: OutputError | None = None
        self._trouble = ""
        try:
            self._speaker = Speaker()
        except RobolabError as error:
            self._lose_speaker(str(error))
        if self._speaker or self.parameters[WAV]:
            bank = load_samples()
            if bank.warning:
                self.get_logger().warning(bank.warning)
            if self._speaker:
                self._speaker.playout = Playout(Sampler(bank))
            if self.parameters[WAV]:
                self._wav = WavRecorder(self._wav_path(), bank, _LONGEST_GAP_S)
        for parameter in (MUTE, VOLUME):
            self.parameters.watch(parameter, lambda _: self._set_loudness())
        self._set_loudness()
        self.subscribe(piano_topics.MIDI, self._on_midi)
        self.every(_DEVICE_CHECK_S, self._check_device)

    def close(self) -> None:
        if self._sound_card:
            self._sound_out.publish(SoundState(sound_card=False, message="piano_audio has stopped"))
        if self._wav:
            self._wav.close()
        if self._speaker:
            self._speaker.close()
        if self._wav_fault:
            raise self._wav_fault

    def _wav_path(self) -> Path:
        """After a crash, what was written before it is kept."""
        path = Path(self.parameters[WAV])
        return unused(path.with_stem(f"{path.stem}-{self.restarts + 1}")) if self.restarts else path

    def _on_midi(self, message: Joy) -> None:
        event = event_from_joy(message)
        if self._speaker and self._speaker.playout:
            self._speaker.playout.add(event)
        if self._wav:
            try:
                self._wav.add(event)
            except OutputError as error:
                self._wav.abandon()
                self._wav, self._wav_fault = None, error
                self.set_status("error", f"the WAV file ends here: {error}")

    def _set_loudness(self) -> None:
        mute = self.parameters[MUTE]
        if self._speaker and self._speaker.playout:
            self._speaker.playout.sampler.volume = 0.0 if mute else self.parameters[VOLUME]
        self._sound_card = self._speaker is not None and not mute
        message = self._trouble or ("the sound card is muted" if mute else "playing on the sound card")
        self._sound_out.publish(SoundState(sound_card=self._sound_card, message=message))
        if not self._wav_fault:
            self.set_status("ok", message)

    def _check_device(self) -> None:
        if self._speaker and not self._speaker.active:
            self._lose_speaker("the output device has gone")
            self._set_loudness()

    def _lose_speaker(self, cause: str) -> None:
        self._speaker, self._trouble = None, f"no sound card: {cause}"
        self.get_logger().info(f"{self._trouble}; carrying on, and the page can play the sound")
