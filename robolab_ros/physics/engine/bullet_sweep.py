"""Continuous collision detection for small bodies in flight, which PyBullet has only for rough ones.

Bullet finds a contact once two bodies overlap. If a step has taken a marble's centre through a thin floor, it
is pushed out on the far side. So that step is shortened, and the marble lands with all its speed.
"""

import math

import numpy as np

from robolab_ros.physics.engine.bullet_client import bullet

SMALL_M = 0.03
"""A fall from the top of an arm's reach moves a body by half of this in a step."""


def shorten_step(client: int, body: int, radius_m: float, step_s: float) -> None:
    """Move the body back along its path, if it would sink into something by over half of its radius."""
    linear_m_s, angular_rad_s = bullet.getBaseVelocity(body, client)
    travel_m = math.hypot(*linear_m_s) * step_s
    if travel_m < radius_m / 2 or bullet.getContactPoints(body, physicsClientId=client):
        return
    centre_m, orientation = bullet.getBasePositionAndOrientation(body, client)
    way, length_m = np.multiply(linear_m_s, step_s / travel_m), travel_m + radius_m / 2
    other, _, share, _, normal = bullet.rayTest(centre_m, centre_m + length_m * way, physicsClientId=client)[
        0
    ]
    # Any nearer, it overlaps already, and this step finds the contact.
    if other not in (-1, body) and -share * length_m * (way @ normal) > radius_m:
        bullet.resetBasePositionAndOrientation(
            body, centre_m - (1 - share) * length_m * way, orientation, client
        )
        bullet.resetBaseVelocity(body, linear_m_s, angular_rad_s, client)
