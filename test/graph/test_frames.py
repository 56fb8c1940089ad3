"""The bytes of `/tf` and `/tf_static`, read by rosbags and chained as a tf listener would."""

import numpy as np
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

from robolab_ros.graph.scene import scene_to_bytes
from robolab_ros.graph.transforms import TF_TYPE, Frames, Transforms, tf_definition
from robolab_ros.models.arm import JOINTS, arm_robot
from robolab_ros.models.crates import crate
from robolab_ros.robots.crate_arm.kinematics import LOWER, UPPER, grasp_point

SLIDES = """<robot><link name="base"/><link name="a"/><link name="b"/><link name="c"/>
<joint name="third" type="prismatic"><parent link="base"/><child link="c"/><mimic joint="second"/></joint>
<joint name="first" type="prismatic"><parent link="base"/><child link="a"/></joint>
<joint name="second" type="prismatic"><parent link="base"/><child link="b"/>
<mimic joint="first" multiplier="-2" offset="0.1"/></joint></robot>"""


def transforms(data):
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(tf_definition(), TF_TYPE))
    return store.deserialize_cdr(data, TF_TYPE).transforms


def in_world(frames, objects=(), **joints):
    """Each frame's position."""
    moving = frames.moving(0, list(joints), list(joints.values()), scene_to_bytes(objects, 0.0))
    sent = [*transforms(frames.static(0)), *transforms(moving)]
    parents = {each.child_frame_id: each for each in sent}
    assert len(parents) == len(sent), "a frame has two parents, or is on both topics"

    def position(frame):
        point = np.zeros(3)
        while frame != "world":
            move, turn = parents[frame].transform.translation, parents[frame].transform.rotation
            point = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply(point) + np.array(
                [move.x, move.y, move.z]
            )
            frame = parents[frame].header.frame_id
        return point

    return {frame: position(frame) for frame in parents}


@pytest.mark.parametrize("seed", range(3))
def test_the_tool_frame_is_at_the_grasp_point(seed):
    pose, frames = np.random.default_rng(seed).uniform(LOWER, UPPER), Frames(arm_robot().to_urdf())
    assert in_world(frames, **dict(zip(JOINTS, pose, strict=True)))["tool"] == pytest.approx(
        grasp_point(pose)
    )
    assert {each.child_frame_id for each in transforms(frames.static(0))} == {"base_plate", "tool"}


def test_a_mimic_joint_follows_its_leader_unless_it_is_measured():
    assert [in_world(Frames(SLIDES), first=0.3)[name][0] for name in "abc"] == pytest.approx(
        [0.3, -0.5, -0.5]
    )
    assert in_world(Frames(SLIDES), first=0.3, second=0.2)["c"][0] == pytest.approx(0.2)


def test_objects_come_and_go_and_never_take_the_frame_of_a_link():
    frames = Frames(SLIDES)
    placed = in_world(frames, [crate("crate_1", (1, 2, 3)), crate("base", (4, 5, 6))])
    assert [placed[name].tolist() for name in ("crate_1", "base_object", "base")] == [
        [1, 2, 3],
        [4, 5, 6],
        [0, 0, 0],
    ]
    assert in_world(frames).keys() == {"base", "a", "b", "c"}


def test_an_origin_may_be_a_quaternion():
    joint = '<joint name="j" type="fixed"><parent link="a"/><child link="b"/><origin {}/></joint>'
    as_angles, as_quaternion = (
        Transforms(f"<robot>{joint.format(origin)}</robot>").poses((), ())
        for origin in ('rpy="0 0 1.5707963"', 'quat_xyzw="0 0 1 1"')
    )
    assert np.allclose(as_angles, as_quaternion)
