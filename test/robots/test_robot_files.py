"""Robot files as people have them."""

import json
import math
import re
import sys
from functools import partial
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from harness import urdfs
from harness.teleop_rig import Rig
from harness.urdfs import LIMIT, arm, joint, link, save, save_box
from robolab_ros.cli.main import main
from robolab_ros.errors import InputError, MissingDependencyError
from robolab_ros.robots import arm_models, load_robot
from robolab_ros.robots.files import PackageFinder, read_robot
from robolab_ros.robots.solids import read_solids
from robolab_ros.robots.tree import Tree

BASE_M = (0.1, 0.12, 0.04)


def base_size_m(path, *package_paths, **xacro_args):
    hulls = read_solids(Tree(read_robot(path, PackageFinder(path.parent, package_paths), xacro_args)))
    return np.ptp(hulls["link0"][0], axis=0)


@pytest.mark.parametrize(
    ("urdf", "mesh", "address"),
    [
        ("a/arm.urdf", "a/meshes/base.stl", "meshes/base.stl"),
        ("a/urdf/arm.urdf", "a/meshes/base.STL", "..\\meshes\\base.STL"),
        ("a/arm.urdf", "my meshes/base.obj", "file://{root}/my%20meshes/base.obj"),
        ("arm_pkg/urdf/arm.urdf", "arm_pkg/meshes/base.dae", "package://arm_pkg/meshes/base.dae"),
        ("arm_pkg-main/urdf/arm.urdf", "arm_pkg-main/meshes/base.stl", "package://arm_pkg/meshes/base.stl"),
        ("ws/src/cell/arm.urdf", "ws/src/vendor/renamed/base.stl", "package://arm_pkg/base.stl"),
        ("a/arm.urdf", "sourced/share/arm_pkg/base.stl", "package://arm_pkg/base.stl"),
        ("a/arm.urdf", "given/arm_pkg/m/base.stl", "package://arm_pkg/m/base.stl"),
        ("a/arm.urdf", "a/base.stl", "package://arm_pkg/meshes/visual/base.stl"),
    ],
)
def test_meshes_are_found_and_scaled(tmp_path, monkeypatch, urdf, mesh, address):
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"/nowhere:{tmp_path / 'sourced'}")
    save(
        tmp_path / "ws/src/vendor/renamed/package.xml",
        f"<package><name>{'arm_pkg' * ('ws' in urdf)}</name></package>",
    )
    save_box(tmp_path / mesh, np.multiply(BASE_M, 1000))
    shape = f'<mesh filename="{address.format(root=tmp_path)}" scale="0.001 0.001 0.001"/>'
    assert base_size_m(save(tmp_path / urdf, arm(base=shape)), tmp_path / "given") == pytest.approx(BASE_M)


def test_a_dae_file_keeps_its_own_unit_and_needs_no_sound_material(tmp_path):
    mesh = save_box(tmp_path / "base.dae", np.multiply(BASE_M, 100))
    save(
        mesh,
        mesh.read_text()
        .replace('_effect url="#', '_effect url="#gone')
        .replace("<asset>", '<asset><unit meter="0.01" name="cm"/>'),
    )
    assert base_size_m(save(tmp_path / "a.urdf", arm(base='<mesh filename="base.dae"/>'))) == pytest.approx(
        BASE_M
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_xacro_is_expanded_however_it_was_saved(tmp_path, encoding):
    head = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"'
    macro = '<xacro:macro name="slab" params="x"><box size="${x} ${2 * 0.06} $(arg tall)"/></xacro:macro>'
    save(tmp_path / "parts/slab.xacro", f"{head}><!-- 90° -->{macro}</robot>", encoding)
    text = arm(base='<xacro:slab x="0.1"/>').replace("<robot", head)
    text = text.replace("<link", '<xacro:include filename="$(find parts)/slab.xacro"/><!-- é --><link', 1)
    path = save(tmp_path / "cell/arm.urdf.xacro", "\r\n" + text.replace("\n", "\r\n"), encoding)
    assert base_size_m(path, tall="0.04") == pytest.approx(BASE_M)
    with pytest.raises(InputError, match="--xacro-arg tall=VALUE"):
        base_size_m(path)


def xacro(body):
    return f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{body}</robot>'


def test_the_commands_take_xacro_arguments(tmp_path, capsys):
    body = arm(5, urdfs.sliding_fingers).split("\n", 2)[2].removesuffix("</robot>\n")
    body = body.replace('"joint1"', '"$(arg first)"').replace('xyz="0 0 0.3"', 'xyz="$(arg elbow)"')
    path, given = save(tmp_path / "a.xacro", xacro(body)), ["--xacro-arg", "elbow=0 0 0.3", "--xacro-arg"]
    assert main(["robot", str(path), *given, "first:=pan"]) == 0 and "  pan " in capsys.readouterr().out
    task = ["evaluate", "--task", "Reach", "--policy", "expert", "--episodes", "1"]
    assert main([*task, "--robot", str(path), *given, "first=pan"]) == 0
    assert main(["do", "--scene", "table", "--robot", str(path), *given, "first=pan", "go home"]) == 0
    with pytest.raises(SystemExit):
        main(["robot", str(path), *given, "pan"])
    assert "takes NAME=VALUE, not 'pan'" in capsys.readouterr().err


def doubling(first, onward):
    return first + "".join(onward.format(n=n + 1, before=n) for n in range(40))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<xacro:include filename="$(find gone)/a.xacro"/>', r"a\.xacro: the package 'gone' [^']*path$"),
        ('<xacro:include filename="a.xacro"/>', "includes itself"),
        ('<xacro:include filename="deep.xacro"/>', "nested more than 100 deep"),
        ("<link name=\"${xacro.load_yaml('aliases.yaml')}\"/>", "expands to more than"),
        (
            doubling(
                '<xacro:macro name="m0"/>',
                '<xacro:macro name="m{n}"><xacro:m{before}/><xacro:m{before}/></xacro:macro>',
            )
            + "<xacro:m40/>",
            "expands past the 8 MiB limit",
        ),
        (
            doubling(
                '<xacro:property name="p0" value="x"/>',
                '<xacro:property name="p{n}" value="${{p{before}}}${{p{before}}}"/>',
            )
            + '<link name="${p40}"/>',
            "expands past the 8 MiB limit",
        ),
    ],
    ids=["no package", "a circle", "depth", "aliases", "macros", "properties"],
)
def test_xacro_that_cannot_be_expanded_is_refused_with_the_cause_once(tmp_path, body, cause):
    save(tmp_path / "deep.xacro", xacro("<a>" * 5000 + "</a>" * 5000))
    save(tmp_path / "aliases.yaml", doubling("a0: &a0 [1]\n", "a{n}: &a{n} [*a{before}, *a{before}]\n"))
    with pytest.raises(InputError, match=cause):
        load_robot(save(tmp_path / "a.xacro", xacro(body)))


def test_the_gripper_tool_frame_and_home_are_worked_out(cells):
    jaw, ours, fingers = (cells[axes].arms["right"].gripper for axes in (5, 6, 7))
    assert (jaw.joints, jaw.finger_links, jaw.open) == (("last",), ("q", "p"), (-0.8,))
    assert jaw.closed[0] == pytest.approx(0.25, abs=0.01) and abs(jaw.fixed_jaw_m) == jaw.widest_m / 2
    assert ours.joints == ("right_finger_a", "right_finger_b") and "the lab's own" in cells[6].warnings[0]
    assert (fingers.closed, fingers.open) == ((0, 0), (0.035, -0.035))
    assert fingers.gap_m(0.5) == pytest.approx(0.035) and not cells[7].warnings
    # Every length from the shoulder to the fingertips, less the tool frame's depth.
    assert cells[7].reach_m == pytest.approx(
        4 * 0.17 + 0.07 + 0.05 + 0.02 + 0.06 - fingers.fingertip_m, abs=0.002
    )
    for axes, cell in cells.items():
        for side, model in arm_models(cell).items():
            assert model.arm.joints == tuple(f"{model.arm.prefix}joint{n + 1}" for n in range(axes))
            home = model.tool_pose(np.array(model.arm.home))
            assert home.rotation == pytest.approx(np.diag((1, -1, -1)), abs=0.01), side
            assert home.position_m[0] < model.arm.mount_m[0] - 0.2
    assert ("link2", "link3") in cells[7].touching and ("link1", "link5") not in cells[7].touching


def test_what_a_file_lacks_is_filled_in_and_said(tmp_path):
    clutter = '<gazebo><sensor:camera/></gazebo><ros2_control name="c"><joint name="joint1"/></ros2_control>'
    more = (
        clutter
        + link("cam", '<sphere radius="0.01"/>')
        + joint("tilt", "revolute", "link1", "cam", "0.05 0 0.05")
    )
    more += joint("anchor", "fixed", "world", "link0")
    text = arm(6, partial(urdfs.sliding_fingers, mimic=False), more=more).replace(urdfs.INERTIA, "", 3)
    text = text.replace('"joint1" type="revolute"', '"joint1" type="continuous"').replace(LIMIT, "", 2)
    cell = load_robot(
        save(
            tmp_path / "a.urdf",
            text.replace(LIMIT, '<limit lower="0" upper="0" effort="0" velocity="0"/>', 1),
        )
    )
    assert [cell.limits[f"joint{n}"].upper for n in (1, 2, 3, 4)] == pytest.approx(
        [math.tau, math.pi, math.pi, 2.4]
    )
    assert all(limit.effort > 0 and limit.velocity > 0 for limit in cell.limits.values())
    assert cell.arms["right"].gripper.open == (0.035, -0.035) and "tilt" not in cell.limits
    said = "\n".join(cell.warnings)
    for words in (
        "inertia, so it is estimated from the shape: link0, link1, link2",
        "still: tilt",
        "continuous",
        "no effort",
    ):
        assert words in said
    assert {element.tag for element in fromstring(cell.urdf)} == {"material", "link", "joint"}


def test_limits_are_read_as_people_state_them(tmp_path):
    text = arm(7, urdfs.sliding_fingers).replace('velocity="0.1"', 'velocity="1"')
    for limit in (
        '<limit lower="-170" upper="170" effort="80" velocity="120"/>',
        LIMIT + '<safety_controller k_velocity="10" soft_lower_limit="-2" soft_upper_limit="9"/>',
        '<limit lower="-2" upper="2" effort="80" velocity="2" acceleration="3" deceleration="2" jerk="7"/>',
        '<limit lower="-2.4" upper="2.4" effort="-1" velocity="-1"/>',
        '<limit lower="-31.4159" upper="31.4159" effort="80" velocity="2"/>',
    ):
        text = text.replace(f"{LIMIT}</joint>", f"{limit} </joint>", 1)
    model = arm_models(cell := load_robot(save(tmp_path / "a.urdf", text)))["right"]
    assert model.lower[:5] == pytest.approx([math.radians(-170), -2, -2, -2.4, -math.tau])
    assert cell.limits["slide_b"].velocity == pytest.approx(0.2)
    assert (model.upper[1], model.acceleration[2], model.jerk[2]) == (2.4, 2, 7)
    assert model.speed[[0, 3]] == pytest.approx([math.radians(120), 2]) and cell.limits["joint4"].effort > 5
    said = "\n".join(cell.warnings)
    assert re.search("degrees.*: joint1\n.*speed.*: joint4\n.*two turns.*: joint5\nno effort.*: joint4", said)


def test_a_quaternion_turns_a_frame_as_its_angles_do():
    def frames(turn):
        return Tree(fromstring(arm().replace('xyz="0 0 0.15"', f'xyz="0 0 0.15" {turn}'))).frames("link0")

    assert frames('quat_xyzw="0.7071 0 0 0.7071"')["link6"] == pytest.approx(
        frames(f'rpy="{math.pi / 2} 0 0"')["link6"]
    )


def test_a_dae_file_with_scraps_after_its_end_is_read(tmp_path):
    mesh = save_box(tmp_path / "base.dae", BASE_M)
    mesh.write_bytes(mesh.read_bytes() + b"\0\0\0</scene>\n</COLLADA>\n")
    path = save(tmp_path / "a.urdf", arm(base='<mesh filename="base.dae"/>'))
    assert base_size_m(path) == pytest.approx(BASE_M)


def test_a_yaml_file_overrides_the_guesses(tmp_path):
    more = '<link name="tcp"/>' + joint("tcp_on", "fixed", "hand", "tcp", "0 0 0.05")
    save(tmp_path / "urdf/a.urdf", arm(6, urdfs.sliding_fingers, more=more))
    lines = "version: 1\nurdf: urdf/a.urdf\nname: mine\ntool_frame: tcp\ntouching: [[link1, link4]]\n"
    lines += "gripper: {slide_a: {closed: 0.005, open: 0.03}}\n"
    lines += "limits: {all: {velocity: 1}, joint2: {upper: 1.5}}\n"
    cell = load_robot(save(tmp_path / "a.yaml", lines + "home: {joint1: 0.5}"))
    right = cell.arms["right"]
    assert (cell.name, right.tool_link, right.home[0], right.gripper.open) == (
        "mine",
        "tcp",
        0.5,
        (0.03, -0.03),
    )
    assert right.gripper.fingertip_m == pytest.approx(0.03) and ("link1", "link4") in cell.touching
    assert (cell.limits["joint2"].upper, cell.limits["joint2"].velocity) == (1.5, 1)
    for wrong, cause in (
        (lines + "home: {joint2: 1.5, joint3: 1.5}", "home: in that pose it touches .* with table"),
        (lines.replace("tcp", "link2"), "not fixed to the arm's last link"),
        (lines.replace("joint2", "jiont2"), "did you mean 'joint2'"),
    ):
        with pytest.raises(InputError, match=cause):
            load_robot(save(tmp_path / "a.yaml", wrong))


SECOND_ARM = (
    arm()
    .split("\n", 3)[3]
    .replace("</robot>", "")
    .replace('"link', '"blink')
    .replace('"joint', '"bjoint')
    .replace("blink0", "link0")
)
WHEELS = "".join(link(name, '<sphere radius="0.1"/>') + joint(name, "continuous", "a", name) for name in "bc")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (arm(base='<mesh filename="gone.stl"/>'), "link 'link0': the mesh gone.stl is missing"),
        (arm(base='<mesh filename="package://far/x.stl"/>'), "package 'far' was not found.*--package-path"),
        (arm(base='<mesh filename="https://example.invalid/x.stl"/>'), "fetches nothing"),
        (arm(base='<mesh filename="broken.stl"/>'), "broken.stl"),
        (arm(base='<mesh filename="huge.stl"/>'), "millimetres"),
        (arm(more=joint("back", "fixed", "link6", "link2")), "loop: 'joint2' and 'back'"),
        (arm(more=joint("back", "fixed", "link6", "link0")), "loop: back, joint1"),
        (arm(more='<link name="stray"/>'), "falls into 2 parts"),
        (arm(more=SECOND_ARM), "not one arm.*`flange`"),
        (f'<robot><link name="a"/>{WHEELS}</robot>', "not one arm"),
        ('<robot><link name="a"/></robot>', "no moving joint"),
        (arm().replace('"joint1" type="revolute"', '"joint1" type="floating"'), "fixed base"),
        (arm().replace('xyz="0 0 0.15"', 'xyz="0 0 0,15"'), "joint 'joint2': <origin xyz> must be 3 numbers"),
        (arm().replace('child link="link3"', 'child link="lnk3"'), "did you mean 'link3'"),
        (arm()[:400], "not valid XML"),
        (arm(3, urdfs.sliding_fingers), r"3 moving joints \(joint1, joint2, joint3\)"),
        (arm(3, urdfs.swinging_jaw), "3 moving joints"),
        (arm(5, urdfs.sliding_fingers).replace('upper="0.035"', 'upper="35"'), "slides 35 m"),
        (arm().replace('xyz="0 0 0.15"', 'quat_xyzw="0 0 0 0"'), "needs a length near 1"),
        (arm(more="<a>" * 5000 + "</a>" * 5000), "nested more than"),
        ("<sdf/>", "an SDF file"),
    ],
    ids=lambda value: value if len(value) < 70 else "",
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(tmp_path, text, cause):
    save(tmp_path / "broken.stl", "solid cut short")
    save_box(tmp_path / "huge.stl", (100, 100, 40))
    with pytest.raises(InputError, match=cause):
        load_robot(save(tmp_path / "a.urdf", text))


RAIL = (
    arm(5)
    .replace('"joint1" type="revolute"', '"joint1" type="prismatic"')
    .replace(
        '0.04"/><axis xyz="0 0 1"/><limit lower="-2.4" upper="2.4"',
        '0.04"/><axis xyz="0 1 0"/><limit lower="-0.2" upper="0.2"',
    )
)
PISTON = link("piston", '<sphere radius="0.01"/>', "0.03 0 0") + joint(
    "rod", "revolute", "link1", "piston", "0.06 0 0", more='<mimic joint="joint2"/>'
)


@pytest.mark.parametrize(
    ("text", "override", "joints"),
    [
        (RAIL, "", "12345"),
        (re.sub("<(visual|collision|inertial)>.*?</\\1>", "", arm()), "", "123456"),
        (
            arm(5, more=PISTON).replace('"link5"/>', '"link5"/><mimic joint="joint1" multiplier="-1"/>'),
            "",
            "1234",
        ),
        (arm(more=SECOND_ARM.replace('"0 0 0.04"', '"0.5 0 0.04"')), "flange: link6", "123456"),
    ],
    ids=["on a rail", "no shapes", "mimic joints in and beside the arm", "one arm of two"],
)
def test_unusual_arms_load_and_move(tmp_path, text, override, joints):
    save(tmp_path / "a.urdf", text)
    with Rig(cell=load_robot(save(tmp_path / "a.yaml", f"version: 1\nurdf: a.urdf\n{override}"))) as rig:
        model = rig.controller.models["right"]
        assert model.arm.joints == tuple(f"joint{number}" for number in joints)
        rig.move(right=(target := model.tool_pose(np.add(model.arm.home, -0.1))))
        assert rig.pose("right").is_near(target, 0.001, 0.017) and not rig.contacts


def test_a_missing_extra_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "xacro", None)
    with pytest.raises(MissingDependencyError, match=r"pip install.*\[robots\]"):
        load_robot("panda")
    assert len(load_robot().arms) == 2


@pytest.mark.parametrize(
    ("name", "axes", "first", "gripper", "reach_m"),
    [
        ("so101", 5, "shoulder_pan", ["gripper"], 0.44),
        ("panda", 7, "panda_joint1", ["panda_finger_joint1", "panda_finger_joint2"], 0.95),
        ("ur5", 6, "shoulder_pan_joint", ["finger_a", "finger_b"], 1.04),
    ],
)
def test_the_command_describes_the_named_robots(capsys, name, axes, first, gripper, reach_m):
    assert main(["robot", name, "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert (said["name"], len(said["joints"]), said["joints"][0]["name"]) == (name, axes, first)
    assert (said["gripper_joints"], said["reach_m"]) == (gripper, pytest.approx(reach_m, abs=0.01))
    assert main(["robot", name]) == 0 and said["tool_frame"] in capsys.readouterr().out
