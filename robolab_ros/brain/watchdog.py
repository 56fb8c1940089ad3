"""Results for the commands of a brain that has died, from another process that followed its status."""

from robolab_ros.brain.documents import ArmResult, ArmStatus, TokenUsage


def owed_results(last: ArmStatus | None, now: ArmStatus) -> list[ArmResult]:
    """Only a successor proves a death. A brain that is merely silent may yet answer for itself."""
    if last is None or last.session == now.session:
        return []
    # A command that has left the queue, and is still pending, was being judged.
    moved = last.state == "moving" or len(last.pending) > len(last.queued) + (last.state != "idle")
    return [
        ArmResult(
            id=command.id,
            state="failed",
            text=command.text,
            ok=False,
            message="interrupted: brain_planner went down, and was restarted",
            planner=last.planner,
            moved=moved and index == 0,
            usage=TokenUsage(),
        )
        for index, command in enumerate(last.pending)
    ]
