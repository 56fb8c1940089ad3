"""The calls of the `Engine` that make a world, written into a MuJoCo model.

The URDF is read here, since MuJoCo's reader takes a mesh for one hull and refuses many a maker's inertias.
"""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from robolab_ros.arrays import Floats, Vector3
from robolab_ros.errors import InputError, RefusedError
from robolab_ros.markup import read_xml
from robolab_ros.models.scene import Quaternion
from robolab_ros.models.shapes import GRAVITY_M_S2, Box, Cylinder, Origin, Sphere
from robolab_ros.physics.engine.forms import Form, Ground, Hull, Hulls, urdf_vector
from robolab_ros.physics.engine.frames import ORIGIN, UPRIGHT, from_euler
from robolab_ros.physics.engine.protocol import Motor, Solver, Surface

_GEOM, _JOINT = mujoco.mjtGeom, mujoco.mjtJoint
_JOINTS = {"revolute": _JOINT.mjJNT_HINGE, "continuous": _JOINT.mjJNT_HINGE, "prismatic": _JOINT.mjJNT_SLIDE}
_FRAME_SENSORS = ("FRAMEPOS", "FRAMEQUAT", "FRAMELINVEL", "FRAMEANGVEL")
_UNUSED = ("ACTUATION", "DAMPER", "SENSOR")
# The share of its aim that a contact or a stop reaches. A contact is as soft as the lighter body is light,
# so a grip of 100 N on 10 g needs the greater.
_BLOW_IMPEDANCE, _GRIP_IMPEDANCE = 0.99, 0.999
# A spring is wound up by this many times its travel, so its force grows by a tenth on the way.
_PRELOAD = 10
# A sprung joint sees its stops coming from this far off: a step's travel at a key's top speed.
_STOP_MARGIN_RAD = 0.008
_THINNEST_M = 1e-4
# With none, a pad that barely overlaps a face has one contact point now and then, and its load pivots.
_PAD_MARGIN_M = 5e-5
# It cancels where one of two things can roll. Where both can, like a marble in a bowl, it sets the scale.
_USUAL_ROLLING_FRICTION_M = 5e-4


class MujocoModel:
    """Each link is a body with a site of its name, and each of its geoms is named `LINK/NUMBER`."""

    def __init__(self, step_s: float, solver: Solver) -> None:
        self._step_s, self._skin_m = step_s, solver.skin_m
        self._spec = spec = mujoco.MjSpec()
        self._bodies: dict[str, Any] = {}
        self._robots: list[list[str]] = []
        self._loose: list[str] = []
        self._drives: list[Mapping[str, Motor]] = []
        self._sprung: list[str] = []
        self._passive: dict[str, float] = {}
        """Each joint of an object, with its dry friction."""
        self._start: dict[str, float] = {}
        self._is_compiled = False
        self._numbers = itertools.count()
        spec.compiler.degree, spec.compiler.fusestatic, spec.compiler.balanceinertia = False, True, True
        spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
        option = spec.option
        option.timestep, option.tolerance, option.gravity = step_s, 1e-6, (0, 0, -GRAVITY_M_S2)
        option.enableflags = int(mujoco.mjtEnableBit.mjENBL_SLEEP)
        unused = (*_UNUSED, "MIDPHASE") if self._skin_m else _UNUSED
        option.disableflags = sum(int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{name}")) for name in unused)
        impedance = _BLOW_IMPEDANCE if self._skin_m else _GRIP_IMPEDANCE
        # The stiffest spring that MuJoCo allows at this step, with no bounce.
        solref, solimp = (2 * step_s, 1.0), (impedance, impedance, 0.001, 0.5, 2.0)
        self._rigid_solref = (-impedance / step_s**2, -impedance / step_s)
        geom, joint, gear = spec.default.geom, spec.default.joint, spec.default.equality
        geom.solref = joint.solref_limit = gear.solref = solref
        geom.solimp = joint.solimp_limit = gear.solimp = solimp
        joint.solimp_friction = (mujoco.mjMAXIMP, mujoco.mjMAXIMP, *solimp[2:])
        geom.friction = _friction(Surface())
        if self._skin_m:
            option.jacobian, geom.condim = mujoco.mjtJacobian.mjJAC_DENSE, 1
        else:
            option.cone, option.fricmix = (
                mujoco.mjtCone.mjCONE_ELLIPTIC,
                mujoco.mjtFricMix.mjFRICMIX_GEOMETRIC,
            )

    def load(self, urdf: str, self_collision: bool = False) -> None:
        self._robots.append(links := self._add_tree(read_xml(urdf, "the robot's URDF")))
        # Bit 0 is the loose bodies'.
        own = 1 << len(self._robots) % 31
        for geom in (geom for name in links for geom in self._bodies[name].geoms):
            geom.contype, geom.conaffinity = own, 0x7FFFFFFF if self_collision else 0x7FFFFFFF ^ own

    def add_jointed(self, urdf: str, fixed: bool, position_m: Vector3) -> None:
        links = self._add_tree(tree := read_xml(urdf, "an object's URDF"))
        root = self._bodies[links[0]]
        root.pos, root.mocap = position_m, fixed
        if not fixed:
            root.add_freejoint()
        for pair in itertools.combinations(links, 2):
            self.ignore_pair(*pair)
        for element in tree.iterfind("joint"):
            joint, dynamics = self._spec.joint(element.get("name")), element.find("dynamics")
            joint.damping[0] = urdf_vector(dynamics, "damping")[0]
            joint.frictionloss = self._passive[joint.name] = urdf_vector(dynamics, "friction")[0]
        self._spec.option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_DAMPER)

    def add(
        self,
        form: Form,
        mass_kg: float = 0.0,
        position_m: Vector3 = ORIGIN,
        orientation: Quaternion = UPRIGHT,
        name: str = "",
    ) -> str:
        name = name or f"body {next(self._numbers)}"
        body = self._add_body(self._spec.worldbody, name, position_m, orientation)
        self._add_geoms(name, form, Origin())
        self._loose.append(name)
        if mass_kg:
            body.add_freejoint()
            body.explicitinertial, body.ipos, body.mass = True, ORIGIN, mass_kg
            body.inertia = mass_kg * np.array(_inertia_per_kg(form))
        else:
            body.mocap = not isinstance(form, Ground)
        return name

    def set_surface(self, name: str, surface: Surface) -> None:
        for geom in self._bodies[name].geoms:
            geom.friction = _friction(surface)
            if surface.rolling_friction_m:
                geom.condim = 6
            if surface.patch_m:
                geom.margin = _PAD_MARGIN_M

    def ignore_pair(self, link: str, other_link: str) -> None:
        names = sorted((self._bodies[link].name, self._bodies[other_link].name))
        if not self._spec.exclude(" ".join(names)):
            self._spec.add_exclude(name=" ".join(names), bodyname1=names[0], bodyname2=names[1])

    def set_groups(self, links: Mapping[str, tuple[int, int]]) -> None:
        for name in next(robot for robot in self._robots if next(iter(links)) in robot):
            for geom in self._bodies[name].geoms:
                geom.contype, geom.conaffinity = links.get(name, (0, 0))

    def couple(self, leader: str, follower: str, ratio: float, offset: float, effort: float) -> None:
        gear = self._spec.add_equality(
            type=mujoco.mjtEq.mjEQ_JOINT, objtype=mujoco.mjtObj.mjOBJ_JOINT, name1=follower, name2=leader
        )
        gear.data[:5] = offset, ratio, 0, 0, 0

    def add_drives(self, drives: Mapping[str, Motor]) -> None:
        self._drives.append(drives)
        for name in drives:
            self._spec.joint(name).frictionloss = 1.0

    def add_springs(self, joints: Sequence[str], effort: float) -> None:
        self._sprung += joints
        for joint in map(self._spec.joint, joints):
            travel = joint.range[1]
            joint.stiffness[0], joint.springref = effort / (_PRELOAD + 1) / travel, -_PRELOAD * travel
            joint.range[0], joint.margin, joint.solref_limit = 0.0, _STOP_MARGIN_RAD, self._rigid_solref

    def track(self, names: Sequence[str]) -> None:
        for name, kind in itertools.product(names, _FRAME_SENSORS):
            sensor = getattr(mujoco.mjtSensor, f"mjSENS_{kind}")
            self._spec.add_sensor(type=sensor, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=name)

    def _compile(self) -> Any:
        self._is_compiled = True
        try:
            # A copy, because compiling merges the links that are fixed together.
            return self._spec.copy().compile()
        except ValueError as error:
            raise InputError(f"MuJoCo cannot simulate this world: {' '.join(str(error).split())}") from None

    def _add_tree(self, robot: Element) -> list[str]:
        """Returns its links, the root first."""
        links, added = {link.get("name", ""): link for link in robot.iterfind("link")}, []
        children: dict[str, list[Element]] = defaultdict(list)
        for joint in robot.iterfind("joint"):
            children[_link_of(joint, "parent")].append(joint)
        (root,) = links.keys() - {_link_of(joint, "child") for joint in robot.iterfind("joint")}

        def add_link(name: str, parent: Any, joint: Element | None, is_on_world: bool) -> None:
            added.append(name)
            origin = _origin(joint)
            body = self._add_body(parent, name, origin.xyz_m, from_euler(origin.rpy_rad))
            moves = joint is not None and joint.get("type") in _JOINTS
            _set_inertia(body, links[name].find("inertial"), moves)
            for collision in links[name].iterfind("collision"):
                self._add_geoms(name, _form(collision), _origin(collision))
            if joint is not None and moves:
                _add_joint(body, joint)
                # MuJoCo lets a link meet its parent if that is fixed to the world.
                if is_on_world and parent.geoms:
                    self.ignore_pair(name, _link_of(joint, "parent"))
            for child in children[name]:
                add_link(_link_of(child, "child"), body, child, is_on_world and not moves)

        add_link(root, self._spec.worldbody, None, True)
        return added

    def _add_body(self, parent: Any, name: str, position_m: Vector3, orientation: Quaternion) -> Any:
        if self._is_compiled:
            raise RefusedError("in MuJoCo, add every body before the world is first moved or measured")
        body = parent.add_body(name=f"{name}/{next(self._numbers)}", pos=position_m, quat=wxyz(orientation))
        # Several robots may call their root `world`.
        if name not in self._bodies:
            body.add_site(name=name)
        self._bodies[name] = body
        return body

    def _add_geoms(self, name: str, form: Form | list[Floats], origin: Origin) -> list[Any]:
        def add(kind: Any, **shape: Any) -> Any:
            return self._bodies[name].add_geom(
                name=f"{name}/{next(self._numbers)}",
                type=kind,
                pos=origin.xyz_m,
                quat=wxyz(from_euler(origin.rpy_rad)),
                **shape,
            )

        match form:
            case Box():
                return [add(_GEOM.mjGEOM_BOX, size=np.divide(form.size_m, 2))]
            case Cylinder():
                return [add(_GEOM.mjGEOM_CYLINDER, size=(form.radius_m, form.length_m / 2, 0))]
            case Sphere():
                ball = add(_GEOM.mjGEOM_SPHERE, size=(form.radius_m, 0, 0))
                # Only a sphere's distance is cheap and exact from afar, and a blow is struck with a pad.
                if self._skin_m:
                    ball.margin, ball.solref, ball.priority = 2 * self._skin_m, self._rigid_solref, 1
                return [ball]
            case Ground():
                return [add(_GEOM.mjGEOM_PLANE, size=(0, 0, 1))]
            case tuple():
                return [geom for part in form for geom in self._add_geoms(name, part.shape, part.origin)]
        pieces_m = form if isinstance(form, list) else _pieces_m(form)
        return [add(_GEOM.mjGEOM_MESH, meshname=self._add_mesh(piece_m)) for piece_m in pieces_m]

    def _add_mesh(self, corners_m: Floats) -> str:
        # A flat piece has no hull.
        if np.ptp(corners_m @ np.linalg.eigh(np.cov(corners_m.T))[1][:, 0]) < _THINNEST_M:
            corners_m = np.vstack([corners_m + shift for shift in _THINNEST_M * np.eye(4, 3)])
        name = f"hull {next(self._numbers)}"
        mesh = self._spec.add_mesh(name=name, uservert=corners_m.ravel())
        mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        return name


def wxyz(orientation: Quaternion) -> tuple[float, ...]:
    return orientation[3], *orientation[:3]


def _friction(surface: Surface) -> Vector3:
    """Sliding, spinning and rolling. MuJoCo takes the geometric mean of two, so squares give the product."""
    rolling_m, usual_m = surface.rolling_friction_m, _USUAL_ROLLING_FRICTION_M
    turning_m = rolling_m**2 / usual_m if rolling_m else surface.friction**2 * usual_m
    return surface.friction**2, turning_m, turning_m


def _link_of(joint: Element, end: str) -> str:
    return next(joint.iterfind(end)).get("link", "")


def _origin(element: Element | None) -> Origin:
    origin = None if element is None else element.find("origin")
    return Origin(urdf_vector(origin, "xyz"), urdf_vector(origin, "rpy"))


def _add_joint(body: Any, joint: Element) -> None:
    axis, limit = joint.find("axis"), joint.find("limit")
    added = body.add_joint(name=joint.get("name"), type=_JOINTS[joint.get("type", "")])
    added.axis = (1, 0, 0) if axis is None else urdf_vector(axis, "xyz")
    lower, upper = urdf_vector(limit, "lower")[0], urdf_vector(limit, "upper")[0]
    if lower < upper and joint.get("type") != "continuous":
        added.range = lower, upper


def _set_inertia(body: Any, inertial: Element | None, moves: bool) -> None:
    """A link that moves needs some, however little."""
    origin, tensor, mass_kg = _origin(inertial), np.zeros((3, 3)), 0.0
    if inertial is not None:
        mass_kg = urdf_vector(inertial.find("mass"), "value")[0]
        for row, column in itertools.combinations_with_replacement(range(3), 2):
            moment = urdf_vector(inertial.find("inertia"), f"i{'xyz'[row]}{'xyz'[column]}")[0]
            tensor[row, column] = tensor[column, row] = moment
    if mass_kg > 0 or moves:
        moments, axes = np.linalg.eigh(origin.rotation() @ tensor @ origin.rotation().T)
        body.explicitinertial, body.ipos, body.mass = True, origin.xyz_m, max(mass_kg, 1e-4)
        body.inertia = np.maximum(moments, 1e-10)
        mujoco.mju_mat2Quat(body.iquat, (axes * np.linalg.det(axes)).ravel())


def _form(collision: Element) -> Form | list[Floats]:
    solid = next(collision.iterfind("geometry/*"))
    radius_m, length_m = urdf_vector(solid, "radius")[0], urdf_vector(solid, "length")[0]
    if solid.tag == "mesh":
        scale = urdf_vector(solid, "scale", 1.0)
        return [piece * scale for piece in Hulls(Path(solid.get("filename", ""))).pieces_m()]
    if solid.tag == "box":
        return Box(urdf_vector(solid, "size"))
    return Sphere(radius_m) if solid.tag == "sphere" else Cylinder(radius_m, length_m)


def _pieces_m(form: Hull | Hulls) -> list[Floats]:
    return form.pieces_m() if isinstance(form, Hulls) else [np.array(form.corners_m) * form.scale]


def _inertia_per_kg(form: Form) -> Vector3:
    """A solid of several parts has that of its bounding box, as in PyBullet."""
    if isinstance(form, Box | Cylinder | Sphere):
        return form.inertia_per_kg()
    if isinstance(form, tuple):
        boxes = [(part.origin.xyz_m, part.shape.size_m) for part in form if isinstance(part.shape, Box)]
        pieces_m = [at_m + np.outer((-0.5, 0.5), size_m) for at_m, size_m in boxes]
    else:
        assert not isinstance(form, Ground)
        pieces_m = _pieces_m(form)
    return Box(np.ptp(np.vstack(pieces_m), axis=0).tolist()).inertia_per_kg()
