"""Pinhole cameras on a cell, drawn on the CPU. They draw what was measured, in either engine."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.models.cell import Cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M, table_link
from robolab_ros.models.scene import SceneObject
from robolab_ros.models.scenery import GroundSpec, LightSpec
from robolab_ros.models.shapes import Part
from robolab_ros.models.world_file import CameraSpec, WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.motion.trajectory import JointSample
from robolab_ros.physics.drawables import SceneDrawables
from robolab_ros.physics.engine.frames import euler_rad
from robolab_ros.physics.randomizing import draw_scenery, generator

if TYPE_CHECKING:
    from robolab_ros.physics.engine.pictures import Renderer
    from robolab_ros.physics.world import World

_HOLE_COLUMNS, _EDGE = 100, 1.08


@dataclass(frozen=True)
class Picture:
    rgb: NDArray[np.uint8]
    """Height × width × 3."""
    depth_m: NDArray[np.float32]
    """Along the optical axis, and infinite where nothing is seen."""
    pose: Pose
    """Of the optical frame in `world`: z out of the lens, x to the right and y down."""
    segmentation: NDArray[np.uint16] | None = None
    """If it was asked for, what each pixel shows, as an index into `labels`."""
    labels: tuple[str, ...] = ()
    """"" for nothing, `floor`, the links that can be seen, and then the objects."""


class Cameras:
    """Those of the world file, with `scene`, `top` and `wrist` unless it replaces them. Raises InputError.

    Until `vary` is called, whatever has a range is in the middle of it.
    """

    _varied_for: int | None = None

    def __init__(self, cell: Cell, spec: WorldSpec | None = None) -> None:
        world = (spec or WorldSpec()).model_copy(update={"cameras": camera_specs(cell, spec)})
        self._open(cell.urdf, world, table_link(cell.table_size_m).parts[0])

    @classmethod
    def of_urdf(cls, urdf: str, specs: dict[str, CameraSpec], ground: Part) -> "Cameras":
        """On a robot that is not at a table. `ground` is the box that it stands on."""
        assert ground.material
        cameras, table = cls.__new__(cls), GroundSpec(color=ground.material.rgba, texture="stone")
        cameras._open(urdf, WorldSpec(table=table).model_copy(update={"cameras": specs}), ground)
        return cameras

    def _open(self, urdf: str, world: WorldSpec, ground: Part) -> None:
        self._given, self._seed, self._scene = world, 0, SceneDrawables(urdf, ground, world)
        self.specs, self._light = world.cameras, world.light or LightSpec()
        for name, camera in self.specs.items():
            if camera.link not in self._scene.links:
                known = suggestion(camera.link, self._scene.links)
                raise InputError(f"the camera {name} is on {camera.link!r}, which is no link; {known}")

    def vary(
        self,
        seed: int,
        randomize: bool = False,
        objects: Sequence[SceneObject] = (),
        keep_cameras: bool = False,
    ) -> None:
        """Draw the cameras, the light and the surfaces from their ranges, and with `randomize` the usual.

        The arm then gets no colour that one of `objects` has, or an instruction could mean the arm.
        """
        world = draw_scenery(self._given, seed, randomize, {item.color for item in objects})
        self.specs = self.specs if keep_cameras else world.cameras
        self._seed, self._light = seed, world.light or LightSpec()
        self._scene.paint(world)

    def spec(self, name: str) -> CameraSpec:
        if name not in self.specs:
            raise InputError(f"there is no camera {name[:60]!r}; {suggestion(name, self.specs)}")
        return self.specs[name]

    def pose(self, name: str, joints: JointSample) -> Pose:
        """As in a `Picture`, with none drawn."""
        return _in_world(self.spec(name), self._frames(joints))

    def render(
        self,
        name: str | CameraSpec,
        joints: JointSample,
        objects: Sequence[SceneObject],
        segment: bool = False,
        hide_robot: bool = False,
    ) -> Picture:
        """What a camera, named or not, sees with the joints and the objects as measured.

        Raises MissingDependencyError where the system has no EGL.
        """
        camera = self.spec(name) if isinstance(name, str) else name
        frames = self._frames(joints)
        (solids, labels), pose = self._scene.placed(frames, objects), _in_world(camera, frames)
        if hide_robot:
            links = set(self._scene.links) - {"table"}
            solids = [solid for solid in solids if labels[solid.label] not in links]
        rgb, depth_m, segmentation = self._renderer.render(solids, self._light, camera, pose, segment)
        # Noise goes by the clock, so a restored state gives the same picture.
        moment = f"noise/{name if isinstance(name, str) else ''}/{joints.time_s:.4f}"
        rgb, depth_m = _sensed(rgb, depth_m, camera, generator(self._seed, moment))
        return Picture(rgb, depth_m, pose, segmentation, labels)

    def picture(self, name: str, world: "World", segment: bool = True, randomize: bool = False) -> Picture:
        """`render` of a world as it is now, after `vary` by its seed."""
        if world.seed not in (None, self._varied_for):
            self._varied_for = world.seed
            self.vary(world.seed or 0, randomize, world.objects())
        return self.render(name, world.joint_sample(), world.objects(), segment)

    def check(self) -> None:
        """Draw once, to raise whatever `render` would, and to put the robot's meshes in the cache."""
        self.render("scene", JointSample(0.0, (), *np.empty((3, 0))), ())

    def close(self) -> None:
        if renderer := vars(self).pop("_renderer", None):
            renderer.close()

    def _frames(self, joints: JointSample) -> Mapping[str, Floats]:
        return self._scene.frames(dict(zip(joints.joint_names, joints.positions.tolist(), strict=True)))

    @cached_property
    def _renderer(self) -> "Renderer":
        from robolab_ros.physics.engine.pictures import Renderer

        return Renderer(self._scene.centre_m, self._scene.radius_m)


def _in_world(camera: CameraSpec, frames: Mapping[str, Floats]) -> Pose:
    link, mounted = frames[camera.link], optical_pose(camera)
    return Pose.from_matrix(link[:3] @ (*mounted.position_m, 1), link[:3, :3] @ mounted.rotation)


def _sensed(
    rgb: NDArray[np.uint8], depth_m: NDArray[np.float32], camera: CameraSpec, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    if camera.blur_px:
        from PIL import Image, ImageFilter

        rgb = np.array(Image.fromarray(rgb).filter(ImageFilter.GaussianBlur(camera.blur_px)))
    if camera.color_noise or camera.vignette:
        down, right = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in depth_m.shape)
        light = rgb * (1 - camera.vignette / 2 * (down[:, None] + right))[..., None]
        light += rng.standard_normal(rgb.shape, np.float32) * (255 * camera.color_noise)
        rgb = light.round().clip(0, 255).astype(np.uint8)
    if camera.depth_holes:
        # The second eye is to the right, so what is nearer hides from it a strip on its left.
        width = 1 + camera.width // _HOLE_COLUMNS
        depth_m[:, :-width][_EDGE * depth_m[:, width:] < depth_m[:, :-width]] = np.inf
    if camera.depth_noise_m:
        shares = rng.standard_normal(depth_m.shape, np.float32) * camera.depth_noise_m
        depth_m *= np.maximum(1 + shares * np.where(np.isfinite(depth_m), depth_m, 0), 0.1)
    return rgb, depth_m


def camera_specs(cell: Cell, spec: WorldSpec | None) -> dict[str, CameraSpec]:
    """`scene` faces the arms from the operator's side, and `top` looks down. The others ride on the tools."""
    size, (depth_m, width_m) = cell.scale * (1.0 if len(cell.arms) == 1 else 1.5), cell.table_size_m
    specs = {
        "scene": CameraSpec(
            position_m=(-0.9 * size, 0, TABLE_HEIGHT_M + 0.6 * size),
            look_at_m=(0, 0, TABLE_HEIGHT_M + 0.25 * cell.scale),
            fov_deg=45,
        ),
        "top": CameraSpec(
            position_m=(0, 0, TABLE_HEIGHT_M + 1.25 * max(depth_m, 0.75 * width_m)),
            look_at_m=(0, 0, TABLE_HEIGHT_M),
            up=(1, 0, 0),
            fov_deg=45,
        ),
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
    return Pose.from_matrix(camera.position_m, camera.axes)


def intrinsics(camera: CameraSpec) -> Floats:
    """K, for (u, v, 1) ∝ K · point in the optical frame, where whole numbers are the middles of pixels."""
    focal = camera.height / 2 / math.tan(math.radians(camera.fov_deg) / 2)
    return np.array([[focal, 0, (camera.width - 1) / 2], [0, focal, (camera.height - 1) / 2], [0, 0, 1]])
