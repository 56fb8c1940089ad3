"""Preloaded springs in PyBullet, which has none: a drive towards zero that can only ever give its limit.

A balanced joint that is at rest and untouched stays so without its spring, and then costs the solver nothing.
"""

from collections.abc import Iterable
from typing import NamedTuple

from robolab_ros.physics.engine.bullet_client import ROOT, bullet

_GAIN = 0.4
_AT_REST_SHARE = 0.001


class _Spring(NamedTuple):
    joint: str
    body: int
    number: int
    effort: float
    travel: float


class Springs:
    def __init__(self, client: int) -> None:
        self._client = client
        self.links: dict[str, _Spring] = {}
        self.positions: dict[str, float] = {}
        """After the last step, of each joint that was not at rest before it."""
        self.are_pushed = False
        """Whether any is giving way, or is against its far stop."""
        self._moving: dict[str, float] = {}
        self._touched: set[str] = set()

    def add(self, joint: str, link: str, body: int, number: int, effort: float) -> None:
        upper = bullet.getJointInfo(body, number, self._client)[9]
        self.links[link] = spring = _Spring(joint, body, number, effort, upper)
        self._engage(spring, False)

    def sense(self, contacts: Iterable[tuple[str, str]]) -> None:
        """After a step. Only a touch can move a joint from rest, so the others need no reading."""
        self._touched = {link for pair in contacts for link in pair if link in self.links}
        for link in sorted(self._touched - self._moving.keys()):
            self._moving[link] = 0.0
            self._engage(self.links[link], True)
        self.positions, self.are_pushed = {}, False
        for link, before in list(self._moving.items()):
            spring = self.links[link]
            at = self._moving[link] = bullet.getJointState(spring.body, spring.number, self._client)[0]
            slight = _AT_REST_SHARE * spring.travel
            self.are_pushed |= at >= spring.travel or at > before + slight
            if link not in self._touched and max(abs(at), abs(at - before)) < slight:
                at = 0.0
                del self._moving[link]
                self._engage(spring, False)
            self.positions[spring.joint] = at

    def offer_sleep(self) -> None:
        """Bullet takes the offer for joints that stand still, and only while no moving robot is near them."""
        # A thrown joint stands still for an instant too, so only those that are held are offered it.
        free = {self.links[link].body for link in self._moving.keys() - self._touched}
        for body in {self.links[link].body for link in self._touched} - free:
            set_asleep(self._client, body, True)

    def _engage(self, spring: _Spring, on: bool) -> None:
        command = [0.0], [0.0], [spring.effort * on], [_GAIN]
        bullet.setJointMotorControlArray(
            spring.body, [spring.number], bullet.POSITION_CONTROL, *command, physicsClientId=self._client
        )
        if not on:
            bullet.resetJointState(spring.body, spring.number, 0.0, 0.0, self._client)
            set_asleep(self._client, spring.body, True)


def set_asleep(client: int, body: int, asleep: bool) -> None:
    state = bullet.ACTIVATION_STATE_SLEEP if asleep else bullet.ACTIVATION_STATE_WAKE_UP
    bullet.changeDynamics(body, ROOT, activationState=state, physicsClientId=client)
