"""Small arms of our own as URDF text, to stand for the files that users bring."""

from pathlib import Path

import trimesh

# Each joint's axis, and the length of the link that it moves. At zero an arm points straight up.
AXES = {
    3: "z.12 y.3 y.28",
    4: "z.12 y.3 y.28 y.05",
    5: "z.12 y.3 y.28 y.07 z.05",
    6: "z.15 y.35 y.15 z.17 y.07 z.05",
    7: "z.15 y.17 z.17 y.17 z.17 y.07 z.05",
}
LIMIT = '<limit lower="-2.4" upper="2.4" effort="80" velocity="2.5"/>'
INERTIA = '<inertia ixx="0.005" ixy="0" ixz="0" iyy="0.005" iyz="0" izz="0.002"/>'


def link(name, shape, xyz="0 0 0", mass_kg=0.5):
    solid = f'<origin xyz="{xyz}"/><geometry>{shape}</geometry>'
    inertial = f'<inertial><origin xyz="{xyz}"/><mass value="{mass_kg}"/>{INERTIA}</inertial>'
    return f'<link name="{name}">{inertial}<visual>{solid}</visual><collision>{solid}</collision></link>\n'


def joint(name, kind, parent, child, xyz="0 0 0", axis="0 0 1", more=LIMIT):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return (
        f'<joint name="{name}" type="{kind}">{ends}<origin xyz="{xyz}"/><axis xyz="{axis}"/>{more}</joint>\n'
    )


def sliding_fingers(palm, mimic=True):
    """They close along y, and the second one's positions are negative."""
    text = link("hand", '<box size="0.03 0.09 0.02"/>', "0 0 0.01", 0.2) + joint(
        "hand_on", "fixed", palm, "hand", "0 0 0.05"
    )
    for name, sign, limits in (("a", 1, 'lower="0" upper="0.035"'), ("b", -1, 'lower="-0.035" upper="0"')):
        follows = '<mimic joint="slide_a" multiplier="-1"/>' * (mimic and sign < 0)
        text += link(f"tip_{name}", '<box size="0.02 0.01 0.06"/>', f"0 {sign * 0.005} 0.03", 0.05)
        more = f'<limit {limits} effort="20" velocity="0.1"/>{follows}'
        text += joint(f"slide_{name}", "prismatic", "hand", f"tip_{name}", "0 0 0.02", "0 1 0", more)
    return text


def swinging_jaw(palm):
    """Nothing in its names says what it is."""
    return (
        link("p", '<box size="0.01 0.02 0.08"/>', "-0.015 0 0.04", 0.05)
        + joint("p_on", "fixed", palm, "p", "0 0 0.05")
        + link("q", '<box size="0.01 0.02 0.08"/>', "0 0 0.04", 0.05)
        + joint(
            "last",
            "revolute",
            palm,
            "q",
            "0.015 0 0.05",
            "0 -1 0",
            '<limit lower="-0.8" upper="0.25" effort="2" velocity="2"/>',
        )
    )


def arm(axes=6, gripper=None, base='<cylinder radius="0.05" length="0.04"/>', more=""):
    text, below_m = link("link0", base, "0 0 0.02"), 0.04
    for index, word in enumerate(AXES[axes].split(), 1):
        length_m, axis = float(word[1:]), "0 0 1" if word[0] == "z" else "0 1 0"
        text += link(f"link{index}", f'<cylinder radius="0.02" length="{length_m}"/>', f"0 0 {length_m / 2}")
        text += joint(f"joint{index}", "revolute", f"link{index - 1}", f"link{index}", f"0 0 {below_m}", axis)
        below_m = length_m
    hand = gripper(f"link{axes}") if gripper else ""
    return f'<?xml version="1.0"?>\n<robot name="arm{axes}">\n{text}{hand}{more}</robot>\n'


def save(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode(encoding))
    return path


def save_box(path, size):
    """A mesh, in the format of the file's suffix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.creation.box(size).export(path, file_type=path.suffix[1:].lower())
    return path
