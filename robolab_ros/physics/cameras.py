"""Pinhole cameras on a cell, drawn on the CPU. They draw what was measured, in either engine."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.models import mesh_store
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, table_link
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.shapes import Box, Part
from robolab_ros.models.world_file import CameraSpec, WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics import cell_urdf
from robolab_ros.physics.engine.frames import compose, euler_rad
from robolab_ros.physics.engine.pictures import Renderer, lit
from robolab_ros.physics.meshes import light_file

_NEAR_M, _FAR_M = 0.01, 20.0
_BACKGROUND = (206, 212, 220)


@dataclass(frozen=True)
class Picture:
    rgb: NDArray[np.uint8]
    """Height × width × 3."""
    depth_m: NDArray[np.float32]
    """Along the optical axis, and infinite where nothing is seen."""
    pose: Pose
    """Of the optical frame in `world`: z out of the lens, x to the right and y down."""


class Cameras:
    """Those of the world file, with `scene` and `wrist` unless it replaces them. Raises InputError."""

    def __init__(self, cell: Cell, spec: WorldSpec | None = None) -> None:
        self._open(
            cell_urdf.for_cameras(cell), camera_specs(cell, spec), table_link(cell.table_size_m).parts[0]
        )

    @classmethod
    def of_urdf(cls, urdf: str, specs: dict[str, CameraSpec], ground: Part) -> "Cameras":
        """On a robot that is not at a table. `ground` is the box that it stands on."""
        cameras = cls.__new__(cls)
        cameras._open(urdf, specs, ground)
        return cameras

    def _open(self, urdf: str, specs: dict[str, CameraSpec], ground: Part) -> None:
        self.specs = specs
        self._renderer = Renderer(urdf)
        self._table_top = ground
        self._shown: dict[SceneObject, int] = {}
        for name, camera in self.specs.items():
            if camera.link not in self._renderer.links:
                self.close()
                known = suggestion(camera.link, self._renderer.links)
                raise InputError(f"the camera {name} is on {camera.link!r}, which is no link; {known}")

    def spec(self, name: str) -> CameraSpec:
        if name not in self.specs:
            raise InputError(f"there is no camera {name[:60]!r}; {suggestion(name, self.specs)}")
        return self.specs[name]

    def render(self, name: str, joints: JointSample, objects: Sequence[SceneObject]) -> Picture:
        """What the camera sees with the joints and the objects as measured."""
        renderer, camera = self._renderer, self.spec(name)
        renderer.place_joints(dict(zip(joints.joint_names, joints.positions.tolist(), strict=True)))
        looks = {replace(item, position_m=(0, 0, 0), orientation=(0, 0, 0, 1)): item for item in objects}
        for gone in self._shown.keys() - looks.keys():
            renderer.remove(self._shown.pop(gone))
        for look, item in looks.items():
            if look not in self._shown:
                mesh = mesh_store.locate(look.mesh)
                self._shown[look] = renderer.add_look(look, mesh and light_file(mesh, 0.02))
            renderer.place(self._shown[look], item.position_m, item.orientation)
        pose = optical_pose(camera)
        if camera.link != "world":
            link = renderer.link_pose(camera.link)
            pose = Pose(*compose(link, pose.position_m, pose.orientation))
        _, down, ahead = pose.rotation.T
        rgb, depth_m = renderer.render(
            pose.position_m, ahead, -down, (camera.width, camera.height), camera.fov_deg, (_NEAR_M, _FAR_M)
        )
        behind, behind_m = _backdrop(self._table_top, camera, pose)
        return Picture(
            np.where((depth_m < behind_m)[..., None], rgb, behind), np.minimum(depth_m, behind_m), pose
        )

    def close(self) -> None:
        self._renderer.close()


def _backdrop(box: Part, camera: CameraSpec, pose: Pose) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The colour and depth of an upright box, by a ray through each pixel (the slab method).

    The renderer shades pixel by pixel, and takes five times as long over a table that fills the picture.
    """
    assert isinstance(box.shape, Box) and box.material
    columns, rows = (
        np.arange(camera.width, dtype=np.float32),
        np.arange(camera.height, dtype=np.float32)[:, None],
    )
    rays = (pose.rotation @ np.linalg.inv(intrinsics(camera))).tolist()
    eye_m = np.subtract(pose.position_m, box.origin.xyz_m)
    enters_m, leaves_m = np.full((camera.height, camera.width), _NEAR_M, np.float32), np.float32(_FAR_M)
    faces = np.zeros(enters_m.shape, np.uint8)
    for axis, ((by_u, by_v, ahead), at_m, size_m) in enumerate(
        zip(rays, eye_m.tolist(), box.shape.size_m, strict=True)
    ):
        with np.errstate(divide="ignore", invalid="ignore"):
            steps = 1 / ((by_u * columns + ahead) + by_v * rows)
            first_m, second_m = (-size_m / 2 - at_m) * steps, (size_m / 2 - at_m) * steps
        near_m = np.fmin(first_m, second_m)
        faces = np.maximum(faces, (near_m > enters_m) * np.uint8(axis + 1))
        enters_m, leaves_m = np.fmax(enters_m, near_m), np.fmin(leaves_m, np.fmax(first_m, second_m))
    faces *= enters_m < leaves_m
    enters_m[faces == 0] = np.inf
    colors = [_BACKGROUND, *(lit(box.material.rgba, normal) for normal in np.diag(np.sign(eye_m)))]
    return np.array(colors, np.uint8).take(faces, axis=0), enters_m


def camera_specs(cell: Cell, spec: WorldSpec | None) -> dict[str, CameraSpec]:
    """`scene` faces the arms from the operator's side. `wrist` and `left_wrist` ride on the tools."""
    size = cell.scale * (1.0 if len(cell.arms) == 1 else 1.5)
    specs = {
        "scene": CameraSpec(
            position_m=(-0.9 * size, 0, TABLE_HEIGHT_M + 0.6 * size),
            look_at_m=(0, 0, TABLE_HEIGHT_M + 0.25 * cell.scale),
            fov_deg=45,
        )
    }
    for side, arm in cell.arms.items():
        gap_m = arm.gripper.widest_m
        specs["wrist" if side == "right" else "left_wrist"] = CameraSpec(
            link=arm.tool_link,
            position_m=(0, 1.2 * gap_m, -1.2 * gap_m),
            look_at_m=(0, 0, 0.5 * gap_m),
            up=(0, 1, 0),
            fov_deg=70,
        )
    return specs | (spec.cameras if spec else {})


def optical_frame(name: str) -> str:
    return f"{name}_optical_frame"


def with_optical_frames(urdf: str, cameras: Mapping[str, CameraSpec]) -> str:
    """As fixed links, which puts them wherever the robot's own frames go: /tf, the bridge and bags."""
    root = ElementTree.fromstring(urdf)
    for name, camera in cameras.items():
        pose, frame = optical_pose(camera), optical_frame(name)
        SubElement(root, "link", name=frame)
        joint = SubElement(root, "joint", name=f"{frame}_joint", type="fixed")
        SubElement(joint, "parent", link=camera.link)
        SubElement(joint, "child", link=frame)
        xyz, rpy = (" ".join(map(repr, each)) for each in (pose.position_m, euler_rad(pose.orientation)))
        SubElement(joint, "origin", xyz=xyz, rpy=rpy)
    return ElementTree.tostring(root, encoding="unicode") if cameras else urdf


def optical_pose(camera: CameraSpec) -> Pose:
    """The optical frame in the frame of the camera's link."""
    ahead = np.subtract(camera.look_at_m, camera.position_m)
    right = np.cross(ahead, camera.up)
    # Looking straight along `up`, the picture's top is the link's x, or else its y.
    for up in np.eye(3):
        if np.linalg.norm(right) < 1e-9:
            right = np.cross(ahead, up)
    axes = np.column_stack([right, np.cross(ahead, right), ahead])
    return Pose.from_matrix(camera.position_m, axes / np.linalg.norm(axes, axis=0))


def intrinsics(camera: CameraSpec) -> Floats:
    """K, for (u, v, 1) ∝ K · point in the optical frame, where whole numbers are the middles of pixels."""
    focal = camera.height / 2 / math.tan(math.radians(camera.fov_deg) / 2)
    # The renderer samples each pixel at its lower left corner.
    return np.array([[focal, 0, camera.width / 2], [0, focal, camera.height / 2 - 1], [0, 0, 1]])
