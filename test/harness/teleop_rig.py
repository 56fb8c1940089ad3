"""The teleop demo's core in one process, wired as its nodes wire it, for tests and benchmarks."""

import numpy as np

from robolab_ros.graph.demos.teleop import DEMO
from robolab_ros.hands.landmarks import HandFrame
from robolab_ros.hands.synthetic import TRACKER_NOISE, HandPose, synthetic_hand
from robolab_ros.models import tabletop
from robolab_ros.models.cell import builtin_cell
from robolab_ros.models.dual_arms import TABLE_HEIGHT_M
from robolab_ros.models.world_file import WorldSpec
from robolab_ros.motion.pose import Pose
from robolab_ros.physics.runner import Runner
from robolab_ros.physics.world import World
from robolab_ros.robots import arm_models
from robolab_ros.robots.model import MARGIN_M
from robolab_ros.teleop.controller import ArmController
from robolab_ros.teleop.drive import ArmsDrive
from robolab_ros.teleop.mapping import ArmTarget, HandToArm
from robolab_ros.teleop.profile import TICK_S
from robolab_ros.teleop.settings import MOTION_SCALE, mapping_settings

ARM_COLUMNS = {"left": slice(0, 6), "right": slice(8, 14)}


class Rig:
    def __init__(self, with_objects=False, cell=None, spec=None):
        self.cell = cell or builtin_cell()
        self.world = World(self.cell, spec or (None if with_objects else WorldSpec(objects={})))
        self.controller = ArmController(self.cell)
        self.controller.watch(self.world.objects)
        self.mappings = {
            side: HandToArm(mapping_settings(), MOTION_SCALE * self.cell.scale) for side in self.cell.arms
        }
        self.contacts, self.setpoints, self.measured = set(), [], []
        self.runner = Runner(
            self.world, ArmsDrive(self.controller), TICK_S, DEMO.timing.look_ahead_s, self._note_contacts
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.world.close()

    def pose(self, side):
        return Pose(*self.world.tool_pose(side))

    def thing(self, name):
        return next(item for item in self.world.objects() if item.name == name)

    def _note_contacts(self):
        self.contacts |= self.world.collisions()

    def tick(self):
        if setpoints := self.runner.tick():
            self.setpoints.extend(setpoints.positions)
        self.measured.append(self.world.joint_sample())

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            self.tick()

    def settle(self, most_s=30.0):
        """Run until neither arm has been moving for 0.1 s, and give the time until then."""
        start_s, quiet = self.world.time_s, 0
        while quiet < 2 and self.world.time_s < start_s + most_s:
            self.run(0.05)
            quiet = (
                0
                if any(self.controller.status(side).state == "moving" for side in self.cell.arms)
                else quiet + 1
            )
        return self.world.time_s - start_s - 0.1

    def move(self, **targets):
        for side, target in targets.items():
            self.controller.set_pose(side, target)
        return self.settle()

    def play(self, frames, watch=lambda time_s: None, clutch=False):
        """Show each frame at its stamp, counted from now. `watch` is called after each tick."""
        start_s = self.world.time_s
        for frame in frames:
            while self.world.time_s - start_s < frame.stamp_s - 1e-9:
                self.tick()
                watch(self.world.time_s - start_s)
            for side, mapping in self.mappings.items():
                arm = ArmTarget(self.pose(side), self.controller.opening(side))
                if target := mapping.update(start_s + frame.stamp_s, frame.hand(side), arm, clutch):
                    self.controller.set_pose(side, target.pose)
                    self.controller.set_gripper(side, target.opening)

    def broken_limits(self):
        """Of the setpoints, by finite differences, and of the measured joints."""
        broken = []
        for side, model in self.controller.models.items():
            columns = [self.controller.joint_names.index(name) for name in model.arm.joints]
            rows = np.array(self.setpoints)[:, columns]
            limits = {"speed": model.speed, "acceleration": model.acceleration, "jerk": model.jerk}
            for order, (name, limit) in enumerate(limits.items(), 1):
                if (np.abs(np.diff(rows, order, axis=0)) / TICK_S**order > limit * 1.001).any():
                    broken.append(f"{side} {name}")
            measured = np.array([sample.positions[columns] for sample in self.measured])
            for name, angles, slack in (("setpoint", rows, 1e-8), ("angle", measured, 1e-3)):
                if (angles < model.lower - slack).any() or (angles > model.upper + slack).any():
                    broken.append(f"{side} {name}")
            speeds = np.array([sample.velocities[columns] for sample in self.measured])
            if (np.abs(speeds) > model.speed * 1.01).any():
                broken.append(f"{side} measured speed")
        return broken


def frames(poses_at, seconds, seed=0, noise=TRACKER_NOISE, rate_hz=30):
    """Noisy landmarks of the hands that `poses_at(time_s)` lists."""
    rng = np.random.default_rng(seed)
    return [
        HandFrame(time_s, tuple(synthetic_hand(pose, rng, noise) for pose in poses_at(time_s)))
        for time_s in (np.arange(1, round(seconds * rate_hz) + 1) / rate_hz).tolist()
    ]


def reachable_pair(rng, models=None):
    """A pose for each arm, from angles drawn evenly within the limits, at which nothing collides."""
    models = models or arm_models(builtin_cell())
    while True:
        rows = [rng.uniform(model.lower, model.upper)[None] for model in models.values()]
        others = rows[::-1] if len(rows) > 1 else [None]
        arms = list(zip(models.values(), rows, others, strict=True))
        if all(model.is_clear(row, other, MARGIN_M)[0] for model, row, other in arms):
            return {model.side: model.tool_pose(row[0]) for model, row, _ in arms}


def hostile_pair(rng, cell=None):
    """Targets with no regard for safety: in one spot, across each other, on a base, or under the table."""
    cell, table = cell or builtin_cell(), np.array((0, 0, TABLE_HEIGHT_M))
    first, second = rng.uniform((-0.5, -0.6, 0.6), (0.5, 0.6, 1.4), (2, 3))
    kind = rng.integers(4)
    if kind == 0:
        first[1] /= 3
        second = first
    elif kind == 1:
        first[1], second[1] = -abs(first[1]), abs(second[1])
    elif kind == 2:
        first = rng.normal((0.3, rng.choice((-0.4, 0.4)) * (len(cell.arms) - 1), 0.95), 0.05)
    return {
        side: Pose(tuple(table + cell.scale * (at - table)), tuple(rng.normal(size=4)))
        for side, at in zip(cell.arms, (first, second), strict=False)
    }


def rests_in_tray(block, tray):
    """From measured positions: the block's centre is within the walls, and it lies on the tray's floor."""
    offset_m = Pose(tray.position_m, tray.orientation).rotation.T @ np.subtract(
        block.position_m, tray.position_m
    )
    inside = (np.abs(offset_m[:2]) < np.array(tabletop.TRAY_SIZE_M[:2]) / 2 - tabletop.TRAY_WALL_M).all()
    return bool(inside and abs(offset_m[2] - (tabletop.TRAY_WALL_M + block.size_m[2]) / 2) < 0.001)


def still_rms_m(shown):
    """How far the gripper strays, RMS, from where it was before the still hand came."""
    with Rig() as rig:
        side, strays_m = shown[0].hands[0].side, []
        start = rig.pose(side)
        rig.play(shown, lambda time_s: strays_m.append((time_s, rig.pose(side).distance_to(start)[0])))
        assert rig.mappings[side].state == "engaged"
    return float(np.sqrt(np.mean([stray_m**2 for time_s, stray_m in strays_m if time_s > 0.6])))


def swing_m(time_s, amplitude_m, frequency_hz):
    """A hand that is still for a second, and then swings."""
    return amplitude_m * np.sin(2 * np.pi * frequency_hz * np.maximum(time_s - 1, 0))


def swinging(axis, amplitude_m, frequency_hz, seconds):
    def poses_at(time_s):
        return [
            HandPose(
                wrist_m=np.add(
                    (-0.55, 0, -0.08), np.eye(3)[axis] * swing_m(time_s, amplitude_m, frequency_hz)
                )
            )
        ]

    return frames(poses_at, seconds)


def best_delay_s(track, amplitude_m, frequency_hz):
    """The delay that best lays the true, noiseless swing over the gripper's (time, position) samples."""
    times_s, positions_m = np.array([sample for sample in track if sample[0] > 2]).T
    delays_s = np.arange(0, 0.4, 0.001)
    misfits = [
        np.std(positions_m - MOTION_SCALE * swing_m(times_s - d, amplitude_m, frequency_hz)) for d in delays_s
    ]
    assert min(misfits) < 0.2 * np.std(positions_m), "the gripper did not follow"
    return float(delays_s[np.argmin(misfits)])


def lag_s(axis, amplitude_m, frequency_hz, seconds):
    with Rig() as rig:
        track = []
        shown = swinging(axis, amplitude_m, frequency_hz, seconds)
        rig.play(shown, lambda time_s: track.append((time_s, rig.pose("right").position_m[axis])))
    return best_delay_s(track, amplitude_m, frequency_hz)
