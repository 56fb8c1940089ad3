"""A ROS 2 robotics lab in which every outcome comes from physics."""

# Most packages list their public names in `__init__.pyi`, and import each on first use. That way a node
# does not load a physics engine or a speech model that it never calls.

from robolab_ros.errors import InputError, MissingDependencyError, RefusedError, RobolabError

__version__ = "0.3.0"
__all__ = ["InputError", "MissingDependencyError", "RefusedError", "RobolabError"]
