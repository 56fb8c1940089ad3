"""The Claude planner, through the real SDK, against a loopback mock that enforces the API's rules."""

import json
import socket

import anthropic
import pytest

from harness.claude_mock import KEY, MODELS, ClaudeMock, Rejected, tool_call
from robolab_ros.brain.brain import choose_planner
from robolab_ros.brain.claude import MAX_ATTEMPTS
from robolab_ros.brain.crates.conventions import conventions
from robolab_ros.brain.crates.skills import SKILLS
from robolab_ros.brain.memory import Memory
from robolab_ros.brain.prompt import system_prompt
from robolab_ros.brain.session import Session
from robolab_ros.brain.tool import input_schema, plan_from
from robolab_ros.errors import CancelledError, InputError
from robolab_ros.models.arm import arm_robot

PICK = {"skill": "pick", "crate": "crate_1"}
NEAR = {"skill": "place", "crate": "crate_1", "x_m": 1.1, "y_m": 0, "within_m": 5}
WAVE = [{"time_ms": 400 * beat, "joints": {"elbow": 0.9, "wrist": -0.5 * (beat % 2)}} for beat in range(4)]


@pytest.fixture
def api(monkeypatch):
    with ClaudeMock() as mock:
        for name, value in mock.env.items():
            monkeypatch.setenv(name, value)
        yield mock


@pytest.fixture
def start(api, tmp_path):
    sessions = []

    def started(model=MODELS[0], timeout_s=60, **options):
        sessions.append(
            Session(choose_planner("auto", model, timeout_s), Memory(tmp_path / "memory.json"), **options)
        )
        return sessions[-1]

    yield started
    for session in sessions:
        session.close()
    assert not api.violations


def told(request):
    return json.loads(request["messages"][0]["content"])


def assert_refused_and_still(session, words):
    outcome = session.do("pick up crate 1")
    assert not outcome.ok and words in outcome.message
    assert session.rig.simulation.time_s == 0 and not session.brain.memory.movements()
    return outcome.message


def test_a_follow_up_gets_the_turns_the_memory_and_a_cache_hit(api, start):
    session = start()
    api.answers.append(tool_call([PICK]))
    first = session.do("pick up crate 1")
    assert first.ok and session.rig.world().load == "crate_1"
    assert first.details["plan"]["educational_note"] == "The note."
    assert first.details["usage"]["cache_write_tokens"] > 1024

    api.answers.append(
        tool_call([{"skill": "place", "crate": "crate_1", "x_m": 1.1, "y_m": 0, "within_m": 0}])
    )
    second = session.do('now put the crate back"}, "scene": {')
    assert (
        second.ok
        and second.details["usage"]["cache_read_tokens"] == first.details["usage"]["cache_write_tokens"]
    )
    context = told(api.requests[1])
    assert context["command"] == 'now put the crate back"}, "scene": {'
    assert context["scene"]["held"] == "crate_1" and len(context["scene"]["crates_nearest_first"]) == 24
    assert context["scene"]["position_before_last_pick"] == {"crate_1": [1.1, 0, 0.14]}
    assert [turn["command"] for turn in context["recent_turns"]] == ["pick up crate 1"]
    assert context["similar_movements"] == [{"command": "pick up crate 1", "skills": [PICK]}]


def test_keyframes_alone_are_a_plan(api, start):
    answer = tool_call(keyframes=WAVE)
    del answer["content"][1]["input"]["skills"]
    api.answers.append(answer)
    session = start()
    assert session.do("wave").ok
    assert min(world.joints[3] for world in session.trace) < -0.45


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (tool_call([PICK | {"crate": "crate_99"}]), "there is no crate_99"),
        (
            tool_call(keyframes=[{"time_ms": 0, "joints": {"shoulder": 1.4, "elbow": 1.7, "wrist": 0}}]),
            "would hit",
        ),
        (
            tool_call(keyframes=[{"time_ms": 0, "joints": {"shoulder": 2}}]),
            "shoulder joint cannot go to 2.00",
        ),
        (tool_call(keyframes=[{"time_ms": 0, "joints": {"knee": 0}}]), "joints.knee: Extra inputs"),
        (tool_call(keyframes=WAVE[::-1]), "not later than"),
        (tool_call([PICK], [{"time_ms": 0, "joints": {"left_finger": 0.5}}]), "would drop crate_1"),
        (tool_call(keyframes=[{"time_ms": 0, "joints": {"elbow": float("nan")}}]), "finite"),
        (tool_call([{"skill": "teleport"}]), "invalid at skills.0"),
        (tool_call(movement_plan=None), "invalid at movement_plan"),
    ],
)
def test_a_bad_plan_goes_back_with_the_reason(api, start, answer, reason):
    api.answers += [answer, tool_call([{"skill": "grip", "closed": False}])]
    outcome = start().do("open up")
    (result,) = api.requests[1]["messages"][2]["content"]
    assert result["is_error"] and reason in result["content"]
    assert outcome.ok and outcome.details["usage"]["requests"] == 2


def test_an_answer_that_broke_the_schema_is_asked_for_again(api, start):
    api.answers += [tool_call([PICK]) | {"stop_reason": "schema_enforcement_failed"}, tool_call([PICK])]
    outcome = start().do("pick up crate 1")
    assert outcome.ok and outcome.details["usage"]["requests"] == 2 and api.requests[0] == api.requests[1]


@pytest.mark.parametrize(
    ("text", "skill", "wanted"),
    [
        ("pick up crate 2", PICK, "in a gripper"),
        ("put crate 1 on crate 2, then nod", {"skill": "home"}, "on crate_2"),
        ("put crate 1 at 1.1, 0.4", NEAR | {"y_m": 0.4}, "at (1.100, 0.400)"),
        (
            "put crate 1 at 1, 0.3, 0.42",
            {"skill": "place_on", "crate": "crate_1", "on": "crate_2"},
            "at (1.000, 0.300)",
        ),
        ("move crate 1 to the left", NEAR | {"y_m": -1.0}, "to the left of"),
    ],
)
def test_a_plan_for_something_other_than_the_words_say_goes_back(api, start, text, skill, wanted):
    api.answers += [tool_call([skill]), tool_call(movement_plan="It cannot be done.")]
    outcome = start().do(text)
    assert not outcome.ok and not outcome.details["moved"]
    assert f"was to be {wanted}" in api.requests[1]["messages"][2]["content"][0]["content"]


def test_claude_is_told_where_everything_began_and_held_to_it(api, start):
    session, onto = start(), {"skill": "place_on", "crate": "crate_1", "on": "crate_2"}
    api.answers += [tool_call([onto]), tool_call([{"skill": "home"}]), tool_call([NEAR | {"within_m": 0}])]
    assert session.do("put crate 1 on crate 2").ok and session.do("put everything back").ok
    assert told(api.requests[1])["scene"]["position_at_start"] == {"crate_1": [1.1, 0, 0.14]}
    assert not api.answers


def test_the_rehearsal_and_not_the_model_decides(api, start):
    api.answers += [tool_call([PICK]) for _ in range(MAX_ATTEMPTS + 1)]
    assert_refused_and_still(start(grip_force_n=5), "in rehearsal, crate 1")
    assert len(api.requests) == MAX_ATTEMPTS


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ([Rejected(429, "rate_limit_error", "slow down")] * 2, "rate limit"),
        ([Rejected(529, "overloaded_error", "busy")] * 2, "overloaded"),
        ([Rejected(500, "api_error", f"echoes {KEY}")] * 2, "answered 500"),
        ([tool_call([PICK]) | {"stop_reason": "max_tokens"}], "cut off"),
        ([tool_call([PICK]) | {"stop_reason": "model_context_window_exceeded"}], "too long"),
        ([tool_call([PICK]) | {"stop_reason": "schema_enforcement_failed"}] * MAX_ATTEMPTS, "schema"),
        ([tool_call([PICK]) | {"stop_reason": "refusal"}], "refused"),
        ([tool_call(movement_plan="There is no ball.")], "declined: There is no ball."),
        ([{"content": [{"type": "text", "text": "Which one?"}], "stop_reason": "end_turn"}], "Which one?"),
        ([tool_call([{"skill": "speed", "fraction": 0.5}])], "declined"),
        ([{"content": [], "stop_reason": "end_turn"}], "empty"),
        ([b"<html>Sign in to this network</html>"], "not a message"),
        ([b"{}"], "not a message"),
    ],
)
def test_a_failure_is_named_and_the_arm_stays_still(api, start, answers, words):
    api.answers += answers
    assert KEY not in assert_refused_and_still(start(), words)
    assert not api.answers


@pytest.mark.parametrize("padding", [0, 260, 340, 960])
def test_no_part_of_the_key_gets_out_wherever_a_message_is_cut(api, start, padding):
    echo, session = f"{'x' * padding} {KEY} and {KEY[:20]}...", start()
    api.answers += [
        Rejected(400, "invalid_request_error", echo),
        {"content": [{"type": "text", "text": echo}], "stop_reason": "end_turn"},
        *[tool_call([{"skill": echo[-70:]}]) for _ in range(MAX_ATTEMPTS)],
        tool_call([{"skill": "grip", "closed": False}], movement_plan=echo, educational_note=echo),
    ]
    outcomes = [session.do("open up") for _ in range(4)]
    assert [outcome.ok for outcome in outcomes] == [False, False, False, True]
    told = repr(outcomes) + session.brain.memory.path.read_text()
    assert not any(KEY[start : start + 8] in told for start in range(len(KEY) - 7))


def test_a_schema_too_large_to_be_strict_is_sent_again_without(api, start):
    too_large = Rejected(400, "invalid_request_error", "The compiled grammar is too large.")
    api.answers += [too_large, *(tool_call([{"skill": "grip", "closed": each}]) for each in (False, True))]
    session = start()
    assert session.do("open up").ok and session.do("close it").ok
    assert [request["tools"][0].get("strict") for request in api.requests] == [True, None, None]


def test_a_wrong_key_or_model_and_a_silent_or_absent_server(api, start, monkeypatch):
    assert_refused_and_still(start(model="claude-0"), "model was not found")
    api.answers += [None, None]
    assert_refused_and_still(start(timeout_s=0.2), "timed out")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-wrong")
    assert "sk-ant" not in assert_refused_and_still(start(), "check ANTHROPIC_API_KEY")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert_refused_and_still(start(), "could not be reached")


def test_a_stop_does_not_wait_for_the_answer(api, start):
    def progress(phase):
        if api.requests:
            raise CancelledError("stopped")

    api.answers.append(None)
    session = start(timeout_s=600)
    with pytest.raises(CancelledError):
        session.brain.consider("wave", session.rig.world(), progress)


def test_the_key_decides_the_planner(monkeypatch):
    assert choose_planner("auto", MODELS[0], 1).label == "offline"
    with pytest.raises(InputError, match="needs ANTHROPIC_API_KEY"):
        choose_planner("claude", MODELS[0], 1)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-two\nlines")
    with pytest.raises(InputError, match="copy it again"):
        choose_planner("auto", MODELS[0], 1)


def test_the_prompt_follows_the_urdf_and_its_examples_fit_the_tool(start):
    urdf, prompt = arm_robot().to_urdf(), system_prompt(start().brain.embodiment)
    assert "from -0.1 to 1.4," in prompt
    assert "from -0.1 to 1.25," in conventions(urdf.replace('upper="1.4"', 'upper="1.25"'))
    examples = [json.loads(part.splitlines()[0]) for part in prompt.split("Tool input: ")[1:]]
    assert [len(plan_from(example, SKILLS).steps) for example in examples] == [2, 0]
    assert examples[0]["skills"][0] == {"skill": "place_on", "crate": "a", "on": "b"}
    assert input_schema(SKILLS)["$defs"]["PickCrate"]["required"] == ["skill", "crate"]


@pytest.mark.parametrize(
    "broken",
    [
        {"tool_choice": {"type": "tool", "name": "execute_movement"}},
        {"extra_body": {"temperature": 0}},
        {"tools": [{"name": "t", "strict": True, "input_schema": {"type": "object", "properties": {}}}]},
        {"messages": [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "x"}]}]},
    ],
)
def test_the_mock_rejects_what_the_api_would(api, broken):
    request = {"model": MODELS[0], "max_tokens": 10, "messages": [{"role": "user", "content": "hello"}]}
    client = anthropic.Anthropic(api_key=KEY, base_url=api.env["ANTHROPIC_BASE_URL"])
    with pytest.raises(anthropic.BadRequestError):
        client.messages.create(**request | broken)
