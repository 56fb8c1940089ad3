from .scene import SceneObject
from .shapes import Box, Cylinder, Material, Part, Sphere
from .urdf import Joint, Limit, Link, Robot
from .world_file import CameraSpec, ObjectSpec, WorldSpec, load_world

__all__ = [
    "Box",
    "CameraSpec",
    "Cylinder",
    "Joint",
    "Limit",
    "Link",
    "Material",
    "ObjectSpec",
    "Part",
    "Robot",
    "SceneObject",
    "Sphere",
    "WorldSpec",
    "load_world",
]
