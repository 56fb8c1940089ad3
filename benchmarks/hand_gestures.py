"""How often each gesture is found in other people's data: python benchmarks/hand_gestures.py --help

The landmarks are the 4,787 labelled rows of https://github.com/kinivi/hand-gesture-recognition-mediapipe
(Nikita Kiselov and Kazuhito Takahashi). They have no depth, and neighbouring rows are not independent. The
photos are 20 of each sign from https://github.com/ardamavi/Sign-Language-Digits-Dataset (Zeynep Dikle, Arda
Mavi and students of Ankara Ayranci Anadolu High School). Neither set is in this repository, and the rules'
thresholds were chosen with both in view.
"""

import argparse
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np

from robolab_ros.hands.detector import PhotoDetector
from robolab_ros.hands.gestures import classify
from robolab_ros.hands.landmarks import Hand
from robolab_ros.hands.model import hand_model
from robolab_ros.hands.pictures import read_photo

LABELS = ("open hands", "fists", "points", "pinches")
DIGITS = {"5": "open hands", "1": "points", "9": "pinches"}


def report(what: str, gestures: Iterable[str]) -> None:
    counts = Counter(gestures)
    shares = (f"{name} {count} ({count / counts.total():.1%})" for name, count in counts.most_common())
    print(f"{counts.total()} {what}: {', '.join(shares)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--landmarks", type=Path, help="keypoint.csv of hand-gesture-recognition-mediapipe")
    parser.add_argument("--photos", type=Path, help="the folder Dataset of the Sign Language Digits Dataset")
    arguments = parser.parse_args()
    if arguments.landmarks:
        table = np.loadtxt(arguments.landmarks, delimiter=",")
        rows = 0.3 * np.pad(table[:, 1:].reshape(-1, 21, 2), ((0, 0), (0, 0), (0, 1))) + (0.5, 0.5, 0)
        for label, name in enumerate(LABELS):
            hands = (Hand("right", row, np.zeros((21, 3)), aspect=1) for row in rows[table[:, 0] == label])
            report(f"rows of {name}", map(classify, hands))
    if arguments.photos:
        with closing(PhotoDetector(hand_model("wheel"))) as detector:
            for digit, name in DIGITS.items():
                found = (
                    detector.detect(read_photo(path)) for path in (arguments.photos / digit).glob("*.JPG")
                )
                gestures = ("+".join(classify(each.hand) for each in hands) or "no hand" for hands in found)
                report(f"photos of {name}", gestures)


if __name__ == "__main__":
    main()
