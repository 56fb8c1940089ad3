"""What a client can do with a demo that has a brain."""

from collections.abc import Mapping, Sequence
from typing import Any

from std_msgs.msg import String

from robolab_ros.brain.documents import ArmCommand, ArmResult
from robolab_ros.client.client import Client
from robolab_ros.client.link import Handle
from robolab_ros.graph import arm_topics as topics


class Commanded(Client):
    def do(self, text: str) -> Handle[ArmResult]:
        """Give the brain a command or a question in plain words. Cancelling it stops the arm and every
        command."""
        return self._send(ArmCommand(text=text))

    def run_skills(self, skills: Sequence[Mapping[str, Any]]) -> Handle[ArmResult]:
        """Have typed skills, such as {"skill": "home"}, rehearsed, run and judged. No planner is asked."""
        return self._send(ArmCommand(skills=[dict(skill) for skill in skills]))

    def _send(self, command: ArmCommand) -> Handle[ArmResult]:
        def message(command_id: str) -> String:
            return String(data=command.model_copy(update={"id": command_id}).model_dump_json())

        # The brain's own status shows that it is there, as a listener does not: that may be a recorder.
        self._link.fresh(topics.STATUS, 0)
        return self._link.send_command(topics.COMMAND, message, topics.BRAIN)
