"""Arms with the oddities of people's own files put the block in the tray, with no YAML file."""

import re

import pytest

from harness.urdfs import arm, joint, link, save, sliding_fingers
from robolab_ros.cli.main import main
from robolab_ros.robots import load_robot

USUAL = arm(5, sliding_fingers)
HORN = link("horn", '<box size="0.01 0.02 0.004"/>') + joint(
    "motor", "continuous", "hand", "horn", "0 0 0.022"
)
MARKER = '<link name="dot"><visual><geometry><sphere radius="0.005"/></geometry></visual></link>'
MARKER += joint("dot_on", "fixed", "hand", "dot", "0 0 0.07")
FROZEN = arm(5, sliding_fingers).replace('"prismatic"', '"fixed"').replace("tip_", "finger_")


def parallel_linkage(palm):
    """Each side has two cranks, and a pad that turns back so that it stays upright."""
    text = link("hand", '<box size="0.03 0.09 0.02"/>', "0 0 0.01", 0.2) + joint(
        "on", "fixed", palm, "hand", "0 0 0.05"
    )
    for side, sign in (("a", 1), ("b", -1)):
        for part, parent, at, ratio in (
            ("crank", "hand", f"0 {sign * 0.01} 0.02", 1),
            ("idler", "hand", f"0 {sign * 0.03} 0.02", 1),
            ("pad", f"crank_{side}", "0 0 0.05", -1),
        ):
            name, more = f"{part}_{side}", '<limit lower="0" upper="0.8" effort="50" velocity="1"/>'
            more += f'<mimic joint="crank_a" multiplier="{ratio}"/>' * (name != "crank_a")
            text += link(
                name, f'<box size="0.02 {0.018 if part == "pad" else 0.008} 0.05"/>', "0 0 0.025", 0.03
            )
            text += joint(name, "revolute", parent, name, at, f"{-sign} 0 0", more)
    return text


ARMS = {
    "four axes": arm(4, sliding_fingers),
    "a linkage whose every joint is strong": arm(6, parallel_linkage),
    "an inertia of 1 on every link": re.sub('(ixx|iyy|izz)="[\\d.]+"', r'\1="1"', arm(6, parallel_linkage)),
    "fingers that never meet, with a marker between them": arm(5, sliding_fingers, more=MARKER)
    .replace('lower="0" upper="0.035"', 'lower="0.021" upper="0.045"')
    .replace('lower="-0.035" upper="0"', 'lower="-0.045" upper="-0.021"'),
    "a slow gripper": USUAL.replace('velocity="0.1"', 'velocity="0.02"'),
    "a grip of next to nothing": USUAL.replace('effort="20"', 'effort="0.01"'),
    "a motor that moves no fingertip": arm(5, sliding_fingers, more=HORN),
    "a small and strong gripper": USUAL.replace("0.035", "0.016").replace('effort="20"', 'effort="1000"'),
    "a wide gripper": USUAL.replace("0.035", "0.13"),
    "a wide base": arm(5, sliding_fingers, '<box size="0.7 0.7 0.04"/>'),
    "fingers that the file holds still": FROZEN,
    "a wrist that bends only a little": USUAL.replace(
        '0.28"/><axis xyz="0 1 0"/><limit lower="-2.4" upper="2.4"',
        '0.28"/><axis xyz="0 1 0"/><limit lower="-0.8" upper="0.8"',
    ),
}


@pytest.mark.parametrize("oddity", ARMS)
def test_the_expert_puts_the_block_in_the_tray(tmp_path, capsys, oddity):
    task = ["evaluate", "--task", "PickPlace", "--policy", "expert", "--episodes", "2"]
    assert main([*task, "--robot", str(save(tmp_path / "a.urdf", ARMS[oddity]))]) == 0
    assert len(re.findall("succeeded in .*drops 0, collisions 0", capsys.readouterr().out)) == 2


def test_a_wrist_may_turn_inside_the_hull_of_its_fork(tmp_path):
    fork = link("fork", '<box size="0.1 0.05 0.1"/>') + joint("in", "fixed", "link4", "fork", "0 0 0.2")
    assert ("fork", "link6") in map(
        tuple, map(sorted, load_robot(save(tmp_path / "a.urdf", arm(more=fork))).touching)
    )


def test_fingers_that_the_file_holds_still_make_way_for_the_labs(tmp_path):
    cell = load_robot(save(tmp_path / "a.urdf", FROZEN))
    assert "left out: finger_a, finger_b" in cell.warnings[0] and 'size="0.02 0.01 0.06"' not in cell.urdf


@pytest.mark.parametrize("gap_m", [0.004, 0.0062, 0.008])
def test_links_that_always_stand_close_leave_the_arm_a_home(tmp_path, gap_m):
    """The collar turns over the base, two bodies away, so its gap never changes."""
    more = link("collar", '<cylinder radius="0.04" length="0.01"/>')
    more += joint("collar_on", "fixed", "link2", "collar", f"0 0 {gap_m + 0.005}")
    text = arm(6, sliding_fingers, more=more)
    text = text.replace('"0 0 0.04"/><axis', '"0 0 0.03"/><axis').replace(
        'xyz="0 0 0.15"/><axis xyz="0 1 0"', 'xyz="0 0 0.01"/><axis xyz="0 0 1"'
    )
    assert (("link0", "collar") in load_robot(save(tmp_path / "a.urdf", text)).touching) == (gap_m < 0.007)
