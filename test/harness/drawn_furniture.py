"""Seeded furniture: a case with a part that opens, of any size, with any handle, in frames turned any way."""

import itertools
import math

import numpy as np
from scipy.spatial.transform import Rotation

from harness.furniture import ALONG_X, box, furnished, joint, robot, rod, shell, solid
from robolab_ros.models.household import household_scale

KINDS = ("drawer", "drawers", "door", "flap", "slider", "lid")
HANDLES = ("bar", "upright bar", "square bar", "ball", "stud", "cube", "tab", "two knobs")
_WALL = 0.008


def drawn_piece(folder, cell, kind, seed):
    """A world with one as `thing`, facing the arm; the link to open; and the kind of its handle.

    It is drawn with the middle of its front's lower edge at the origin, facing along x.
    """
    random = np.random.default_rng([KINDS.index(kind), seed])
    depth, half, height = random.uniform((0.13, 0.07, 0.08), (0.22, 0.13, 0.14))
    height *= {"drawers": 2.2, "door": 1.8, "slider": 1.6, "flap": 1.4}.get(kind, 1.0)
    handle = str(random.choice(HANDLES))
    x, y, side = (-depth, 0), (-half, half), random.choice([-1, 1])
    front, top = (0.001, 0.011), height + 0.009
    leaf = box(front, y, (0.006, height))
    # Each is its shapes, where its handle is, and its joint's kind, point, axis and travel.
    match kind:
        case "drawer" | "drawers":
            levels, parts = np.linspace(0.0, height, 4 if kind == "drawers" else 2), []
            for low, high in itertools.pairwise(levels):
                inner = (0.012 - depth, 0.002), (0.01 - half, half - 0.01), (low + 0.01, high - 0.015)
                tray = shell(*inner, 0.005, "+z") + box(front, y, (low + 0.003, high - 0.002))
                at = (front[1], 0, (low + high) / 2)
                parts.append((tray, at, "prismatic", (-depth / 2, 0, low), (1, 0, 0), 0.7 * depth))
        case "door":
            at, travel = (front[1], side * (half - 0.03), 0.6 * height), random.uniform(1.4, 2.1)
            parts = [(leaf, at, "revolute", (0.001, -side * half, 0), (0, 0, -side), travel)]
        case "flap":
            leaf = box(front, y, (0.05, height))
            parts = [(leaf, (front[1], 0, height - 0.03), "revolute", (0.001, 0, 0.05), (0, 1, 0), 1.4)]
        case "slider":
            parts = [(leaf, (front[1], 0, 0.6 * height), "prismatic", (0, 0, 0), (0, side, 0), 1.2 * half)]
        case "lid":
            cover, travel = box(x, y, (height + 0.001, top)), random.uniform(1.7, 2.1)
            parts = [(cover, (-0.03, 0, top), "revolute", (-depth, 0, height + 0.001), (0, -1, 0), travel)]
    quarter = int(random.integers(4))
    turned = Rotation.from_euler("z", quarter * math.pi / 2)
    links = {"base": "", "case": shell(x, y, (0, height), _WALL, "+z" if kind == "lid" else "+x")}
    joints = [joint("mount", "fixed", "base", "case", rpy=_rpy(turned))]
    for index, (shapes, at, motion, point, axis, travel) in enumerate(parts):
        name, sign = f"part{index}", random.choice([-1, 1])
        frame = Rotation.create_group("O")[random.integers(24)]
        friction, damping = random.uniform(0, (2, 6) if motion == "prismatic" else (0.15, 0.1))
        links |= {name: "", f"{name}_shapes": shapes, f"{name}_pull": _handle(handle, at[2], random)}
        facing = f"0 {-math.pi / 2} 0" if kind == "lid" else "0 0 0"
        own = _text(sign * frame.inv().apply(axis)), sorted((0, sign * travel)), _rpy(frame)
        back = _text(-frame.inv().apply(point))
        joints += [
            joint(f"joint{index}", motion, "case", name, _text(point), *own, damping, friction),
            joint(f"glue{index}", "fixed", name, f"{name}_shapes", back, rpy=_rpy(frame.inv())),
            joint(f"screw{index}", "fixed", f"{name}_shapes", f"{name}_pull", _text(at), rpy=facing),
        ]
    link, scale = f"thing_part{random.integers(len(parts))}", household_scale(cell)
    ahead, left, yaw = random.uniform((0.57, -0.2, -25), (0.67, 0.2, 25)) - (0.19 * (kind == "lid"), 0, 0)
    place = cell.arms["right"].mount_m[:2] + cell.scale * np.array([-ahead, left]) - (scale * depth / 2, 0)
    fields = {"scale": scale, "position_m": tuple(place), "rpy_deg": (0, 0, yaw - 90 * quarter)}
    return furnished(folder, robot(joints, **links), **fields), link, handle


def _handle(kind, above_m, random):
    """It stands out along x."""
    out, thick, half = random.uniform((0.025, 0.004, 0.025), (0.045, 0.008, 0.05))
    stem = rod(0.005, out, (out / 2, 0, 0), ALONG_X)
    if kind == "upright bar":
        half = min(half, above_m - 0.01, 0.03)
        posts = (rod(0.004, out, (out / 2, 0, z), ALONG_X) for z in (0.005 - half, half - 0.005))
        return rod(thick, 2 * half, (out, 0, 0)) + "".join(posts)
    posts = "".join(rod(0.004, out, (out / 2, y, 0), ALONG_X) for y in (0.005 - half, half - 0.005))
    return {
        "bar": rod(thick, 2 * half, (out, 0, 0), f"{math.pi / 2} 0 0") + posts,
        "square bar": box((out - thick, out + thick), (-half, half), (-thick, thick)) + posts,
        "ball": stem + solid(f'<sphere radius="{2 * thick}"/>', (out, 0, 0)),
        "stud": rod(2 * thick, out, (out / 2, 0, 0), ALONG_X),
        "two knobs": "".join(rod(1.5 * thick, out, (out / 2, y, 0), ALONG_X) for y in (-0.045, 0.045)),
        "cube": box((0, out), (-2 * thick, 2 * thick), (-2 * thick, 2 * thick)),
        "tab": box((0, out), (-half, half), (-thick, thick)),
    }[kind]


def _text(values):
    return " ".join(f"{value:.9f}" for value in values)


def _rpy(rotation):
    return _text(rotation.as_euler("xyz", suppress_warnings=True))
