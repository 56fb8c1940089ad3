"""MuJoCo's renderer, through EGL, which Mesa serves on the CPU. It draws a list of solids, and no physics."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robolab_ros.arrays import Floats
from robolab_ros.errors import MissingDependencyError
from robolab_ros.models.scenery import LightSpec
from robolab_ros.models.world_file import CameraSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.engine.drawable import Drawable, Texture, Triangles

_NEAR_M, _FAR_M = 0.01, 20.0
_BACKDROP = (310, 315, 320)
_SHADOW_PIXELS = 512
_GEOM, _FLAG = mujoco.mjtGeom, mujoco.mjtRndFlag
_KINDS = {"box": _GEOM.mjGEOM_BOX, "cylinder": _GEOM.mjGEOM_CYLINDER, "sphere": _GEOM.mjGEOM_SPHERE}
_OPAQUE, _HALVES = 0.995, np.full(3, 0.5)
_CORNERS = np.array([(-1, -1, 1), (-1, 1, 1), (1, -1, 1), (1, 1, 1)])


class Renderer:
    """Shadows fall within `radius_m` of `centre_m`. Use it from one thread at a time."""

    def __init__(self, centre_m: Floats, radius_m: float) -> None:
        try:
            from mujoco.egl import GLContext

            self._gl = GLContext(0, 0)
        # PyOpenGL fails in several ways where a library is missing.
        except Exception as error:
            raise MissingDependencyError(
                "cameras need EGL and Mesa: on Debian or Ubuntu, run "
                f"`sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri libopengl0` ({error})"
            ) from None
        self._centre_m, self._radius_m = centre_m, radius_m
        self._meshes: dict[Triangles, int] = {}
        self._textures: dict[Texture, int] = {}
        self._context: Any = None
        self._scene: Any = None

    def close(self) -> None:
        if self._context:
            with self._gl.as_current():
                self._context.free()
        self._context = None
        self._gl.free()

    def __del__(self) -> None:
        # Left to itself, MuJoCo would free its buffers in whichever context is current, which is another's.
        if vars(self).get("_context"):
            self.close()

    def render(
        self, solids: Sequence[Drawable], light: LightSpec, camera: CameraSpec, pose: Pose, segment: bool
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.uint16] | None]:
        """Colour, depth, which is infinite where there is nothing, and with `segment` each pixel's label."""
        with self._gl.as_current():
            self._load(solids)
            for index, solid in enumerate(solids):
                self._set_geom(self._scene.geoms[index], solid)
            self._scene.ngeom = len(solids)
            self._set_lights(light, camera, pose)
            self._set_camera(camera, pose)
            rgb, nearness = self._draw(camera, False)
            rgb, labels = np.ascontiguousarray(rgb), None
            rgb[nearness == 0] = np.minimum(np.multiply(_BACKDROP, light.rgb) * light.ambient, 255)
            # What is translucent leaves no depth, except when it is drawn as its label.
            if segment or any(solid.rgba[3] < _OPAQUE for solid in solids):
                coded, nearness = self._draw(camera, True)
                labels = coded[..., 0] + (coded[..., 1].astype(np.uint16) << 8)
        depth_m = np.asarray(_NEAR_M * _FAR_M / ((_FAR_M - _NEAR_M) * nearness + _NEAR_M), np.float32)
        depth_m[nearness == 0] = np.inf
        return rgb, depth_m, labels if segment else None

    def _draw(self, camera: CameraSpec, as_labels: bool) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        context, view = self._context, mujoco.MjrRect(0, 0, camera.width, camera.height)
        if camera.width > context.offWidth or camera.height > context.offHeight:
            size = max(camera.width, context.offWidth), max(camera.height, context.offHeight)
            mujoco.mjr_resizeOffscreen(*size, context)
        self._scene.flags[_FLAG.mjRND_SEGMENT] = self._scene.flags[_FLAG.mjRND_IDCOLOR] = as_labels
        rgb = np.empty((camera.height, camera.width, 3), np.uint8)
        nearness = np.empty(rgb.shape[:2], np.float32)
        mujoco.mjr_render(view, self._scene, context)
        mujoco.mjr_readPixels(rgb, nearness, view, context)
        return rgb[::-1], nearness[::-1]

    def _set_geom(self, geom: Any, solid: Drawable) -> None:
        kind = _KINDS[solid.form] if isinstance(solid.form, str) else _GEOM.mjGEOM_MESH
        mujoco.mjv_initGeom(geom, kind, _HALVES, solid.frame[:3, 3], solid.frame[:3, :3].ravel(), solid.rgba)
        if isinstance(solid.form, Triangles):
            geom.dataid, geom.texcoord = 2 * self._meshes[solid.form], 1
        geom.matid = geom.texid = self._textures[solid.texture] if solid.texture else -1
        geom.texrepeat, geom.segid, geom.castshadow = solid.repeats, solid.label - 1, not solid.is_ground
        geom.category = mujoco.mjtCatBit.mjCAT_DYNAMIC
        geom.specular, geom.shininess = 0.0 if solid.is_ground else 0.25, 0.3

    def _set_lights(self, light: LightSpec, camera: CameraSpec, pose: Pose) -> None:
        """The lamp casts shadows. The room's light has none, and is a little stronger from above the eye."""
        lamp, room = self._scene.lights[:2]
        towards, tint = np.array(light.direction), np.array(light.rgb)
        centre_m, self._context.shadowClip = self._shadowed(camera, pose, towards)
        lamp.pos, lamp.dir = centre_m + 4 * self._radius_m * towards, -towards
        lamp.diffuse = lamp.specular = light.brightness * tint
        from_eye = pose.rotation[:, 2] - (0, 0, 0.5)
        room.dir, room.castshadow = from_eye / np.linalg.norm(from_eye), False
        room.ambient, room.diffuse = 0.65 * light.ambient * tint, 0.5 * light.ambient * tint
        lamp.type = room.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
        lamp.castshadow, self._scene.nlight = light.shadows, 2

    def _shadowed(self, camera: CameraSpec, pose: Pose, towards: Floats) -> tuple[Floats, float]:
        """The centre and the radius of the shadow map. It covers what a near camera sees of the table."""
        down = math.tan(math.radians(camera.fov_deg) / 2)
        rays = _CORNERS * (down * camera.width / camera.height, down, 1) @ pose.rotation.T
        height_m = pose.position_m[2] - self._centre_m[2]
        if height_m > 0 and rays[:, 2].max() < 0:
            seen_m = pose.position_m + np.vstack([np.zeros(3), -height_m * rays / rays[:, 2:]])
            centre_m = (seen_m.min(axis=0) + seen_m.max(axis=0)) / 2
            radius_m = float(np.linalg.norm(np.cross(seen_m - centre_m, towards), axis=1).max())
            if radius_m < self._radius_m:
                return centre_m, radius_m
        return self._centre_m, self._radius_m

    def _set_camera(self, camera: CameraSpec, pose: Pose) -> None:
        _, down, ahead = pose.rotation.T
        top_m = _NEAR_M * math.tan(math.radians(camera.fov_deg) / 2)
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = pose.position_m, ahead, -down
            eye.frustum_bottom, eye.frustum_top = -top_m, top_m
            eye.frustum_near, eye.frustum_far = _NEAR_M, _FAR_M

    def _load(self, solids: Sequence[Drawable]) -> None:
        """MuJoCo takes meshes and textures only from a model, so a new one means a new model."""
        meshes = dict.fromkeys(solid.form for solid in solids if isinstance(solid.form, Triangles))
        textures = dict.fromkeys(solid.texture for solid in solids if solid.texture)
        is_known = meshes.keys() <= self._meshes.keys() and textures.keys() <= self._textures.keys()
        if self._context and is_known and len(solids) <= self._scene.maxgeom:
            return
        self._meshes = {mesh: index for index, mesh in enumerate(meshes)}
        # Textures come back from one episode to the next, so those that were loaded stay.
        self._textures = {texture: index for index, texture in enumerate(self._textures | textures)}
        model = self._model()
        if self._context:
            self._context.free()
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(model, 2 * len(solids))

    def _model(self) -> Any:
        spec = mujoco.MjSpec()
        quality = spec.visual.quality
        quality.shadowsize, quality.offsamples = _SHADOW_PIXELS, 0
        quality.numquads, quality.numslices, quality.numstacks = 1, 24, 12
        spec.visual.global_.offwidth = spec.visual.global_.offheight = 16
        for texture, index in self._textures.items():
            rgb = np.vstack([texture.rgb] * 6) if texture.wraps else texture.rgb
            kind = mujoco.mjtTexture.mjTEXTURE_CUBE if texture.wraps else mujoco.mjtTexture.mjTEXTURE_2D
            made = spec.add_texture(name=str(index), type=kind, width=rgb.shape[1], height=len(rgb))
            made.data = rgb.tobytes()
            spec.add_material(name=str(index)).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = str(index)
        # The compiler would turn each mesh to its axes of inertia, and refuse a flat one. So it gets random
        # corners, and the true ones are written over them.
        for mesh, index in self._meshes.items():
            count = len(mesh.corners)
            points = np.random.default_rng(0).random((count + 1) * 3)
            made = spec.add_mesh(name=str(index), uservert=points, usernormal=points)
            made.userface, made.usertexcoord = np.arange(count), np.append(mesh.uv, (0, 0))
            made.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        model = spec.compile()
        for mesh, index in self._meshes.items():
            model.mesh_vert[model.mesh_vertadr[index] :][: len(mesh.corners)] = mesh.corners
            model.mesh_normal[model.mesh_normaladr[index] :][: len(mesh.corners)] = mesh.normals
        return model
