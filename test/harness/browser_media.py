"""Files for Chromium's fake camera and microphone: python -m harness.browser_media FOLDER [PHOTO]

With a photo, the film is that photo, swaying.
"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import soundfile

from harness.drawn_hands import SIZE, drawn
from harness.voices import speak
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.pictures import read_photo
from robolab_ros.hands.synthetic import HandPose, wrist_for_aim
from robolab_ros.speech.model import speech_model

RATE_HZ = 30
# Seconds, the height of the pinch in the picture, and how far it is closed.
_LIFT = np.array(
    [
        (0, 0.5, 0),
        (1, 0.5, 0),
        (1.4, 0.5, 1),
        (2.4, 0.5, 1),
        (3.4, 0.3, 1),
        (5, 0.3, 1),
        (5.3, 0.3, 0),
        (6, 0.5, 0),
    ]
)


def lifting_hand():
    """It pinches the middle of the picture, lifts, lets go and comes back."""
    for time_s in np.arange(0, _LIFT[-1, 0], 1 / RATE_HZ):
        y, pinch = (np.interp(time_s, _LIFT[:, 0], column) for column in _LIFT.T[1:])
        closed = HandPose(pinch=1)
        yield drawn(replace(closed, wrist_m=tuple(wrist_for_aim(closed, (0.5, y), 0.5)), pinch=pinch))


def swaying(photo):
    scale = 0.95 * min(np.divide(SIZE, photo.shape[1::-1]))
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    left, top = np.subtract(SIZE, small.shape[1::-1]) / 2
    for angle in np.linspace(0, 2 * np.pi, 2 * RATE_HZ, endpoint=False):
        shift = np.array([[1, 0, left + 12 * np.cos(angle)], [0, 1, top + 12 * np.sin(angle)]])
        yield cv2.warpAffine(small, shift, SIZE, borderMode=cv2.BORDER_REPLICATE)


def write_y4m(path, pictures):
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{SIZE[0]} H{SIZE[1]} F{RATE_HZ}:1 Ip A1:1 C420jpeg\n".encode())
        for picture in pictures:
            file.write(b"FRAME\n" + cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes())


def main(folder, photo=None):
    hand_model(), speech_model()
    write_y4m(folder / "hand.y4m", swaying(read_photo(photo)) if photo else lifting_hand())
    sound, rate_hz = soundfile.read(speak("make a green cube", "john", folder / "said.wav"))
    soundfile.write(folder / "said.wav", np.pad(sound, (rate_hz, 2 * rate_hz)), rate_hz)
    soundfile.write(folder / "silence.wav", np.zeros(rate_hz // 10), rate_hz)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
