"""Pictures of generated hands, lifelike enough for the real model, so that no photo has to be bundled."""

import cv2
import numpy as np

from robolab_ros.hands.landmarks import BONES
from robolab_ros.hands.measures import hand_size
from robolab_ros.hands.synthetic import synthetic_hand

SIZE = (640, 480)
_SKIN = np.array([140, 170, 225])


def drawn(*poses):
    """As the camera sees them, which is not mirrored."""
    picture = np.full((SIZE[1], SIZE[0], 3), (70, 60, 50), np.uint8)
    for pose in poses:
        hand = synthetic_hand(pose)
        pixels, palm = hand.image[:, :2] * SIZE, hand_size(hand) * SIZE[0]
        _limb(picture, pixels[0], pixels[0] + 1.5 * (pixels[0] - pixels[9]), 0.62 * palm)
        hull = cv2.convexHull(pixels[[0, 1, 2, 5, 9, 13, 17]].astype(np.int32))
        cv2.polylines(picture, [hull], True, (0.9 * _SKIN).tolist(), int(0.26 * palm))
        cv2.fillConvexPoly(picture, hull, (0.95 * _SKIN).tolist())
        for start, end in sorted(BONES[6:], key=lambda bone: -hand.image[bone[1], 2]):
            _limb(picture, pixels[start], pixels[end], 0.2 * palm)
    return cv2.flip(cv2.GaussianBlur(picture, (0, 0), 1.2), 1)


def _limb(picture, start, end, width):
    for share, light in ((1, 0.72), (0.8, 0.88), (0.5, 1)):
        ends = (start.astype(int).tolist(), end.astype(int).tolist())
        cv2.line(picture, *ends, (light * _SKIN).tolist(), max(1, int(share * width)), cv2.LINE_AA)


def write_video(path, pictures, rate_hz=30):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), rate_hz, SIZE)
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path
