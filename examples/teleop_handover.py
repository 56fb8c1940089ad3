"""Pass the red block from the left arm to the right, and set it in the tray. Start `robolab teleop` first."""

import math

from robolab_ros.client import Arms, Pose

LEAN_RAD = math.radians(22)

with Arms() as arms:
    arms.home()
    arms.reset_scene()
    block, tray = arms.objects["red_block"], arms.objects["tray"]

    # Each gripper takes its own end of the block, and leans away from the other.
    pick = Pose(block.position_m).moved((0, 0.045, 0.003), (-LEAN_RAD, 0, 0))
    give = pick.moved((0, -block.position_m[1], 0.14))
    take = give.moved((0, -0.09, 0), (2 * LEAN_RAD, 0, 0))
    place = take.moved((0, tray.position_m[1], -0.13))

    arms.left.move_to(pick.moved((0, 0, 0.1)))
    arms.left.move_to(pick)
    print(f"The left gripper closed to {arms.left.grip(0.0):.2f}.")
    arms.left.move_to(pick.moved((0, 0, 0.14)))
    arms.left.move_to(give)

    arms.right.move_to(take.moved((0, -0.05, 0.08)))
    arms.right.move_to(take)
    arms.right.grip(0.0)
    arms.left.grip(1.0)
    arms.left.move_to(give.moved((0, 0.05, 0.08)))

    arms.right.move_to(place.moved((0, 0, 0.1)))
    arms.right.move_to(place)
    arms.right.grip(1.0)
    arms.right.move_to(place.moved((0, 0, 0.1)))
    print("The red block is at ({:.3f}, {:.3f}, {:.3f}).".format(*arms.objects["red_block"].position_m))
