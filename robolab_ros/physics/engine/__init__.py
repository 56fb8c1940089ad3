"""The default physics engine. Nothing outside this package calls PyBullet.

A body is an integer, and a link is its index in the body, with `ROOT` for the root. Poses are in the world
frame, and a loose body's frame is at its centre of mass.
"""

from robolab_ros.physics.engine.bullet import bullet
from robolab_ros.physics.engine.forms import HULL_SKIN_M, MAX_PARTS, Form, Ground, Hull, Hulls, decompose
from robolab_ros.physics.engine.frames import UPRIGHT, compose, euler_rad, from_euler, relative
from robolab_ros.physics.engine.world import GRAVITY_M_S2, ROOT, Body, Contact, Engine

__all__ = [
    "GRAVITY_M_S2",
    "HULL_SKIN_M",
    "MAX_PARTS",
    "ROOT",
    "UPRIGHT",
    "Body",
    "Contact",
    "Engine",
    "Form",
    "Ground",
    "Hull",
    "Hulls",
    "bullet",
    "compose",
    "decompose",
    "euler_rad",
    "from_euler",
    "relative",
]
