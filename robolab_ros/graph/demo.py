"""One description of a demo, which the launch files, the `robolab` command and the nodes all read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from robolab_ros.config import suggestion
from robolab_ros.errors import InputError
from robolab_ros.graph import common, viewing
from robolab_ros.graph.specs import NodeSpec, Parameter, Plugin, Service, Topic, Value
from robolab_ros.imports import load_object
from robolab_ros.outputs import check_outputs
from robolab_ros.paths import user_path

DURATION = Parameter("duration", 0.0, "Exit this many seconds after the demo is up; 0 runs on.", (0.0, 1e7))
ONLY = Parameter("only", "", "Start only these nodes (with commas): the rest run elsewhere.")
WITHOUT = Parameter("without", "", "Do not start these nodes (with commas): they run elsewhere.")
USE_SIM_TIME = Parameter("use_sim_time", False, "Set it on every node. The demo runs the same either way.")
RVIZ = Parameter("rviz", False, "Also start RViz (launch files only).")

_MODEL_RELAY = NodeSpec(
    "model_relay",
    "robolab_ros.nodes.model_relay:ModelRelay",
    "Gives the model that physics loaded to a robot_state_publisher in a launch file of your own.",
    when="robot_state_publisher",
)

Options = dict[str, Value]


@dataclass(frozen=True)
class Timing:
    """Each tick wakes several processes, so a demo takes the slowest that it can."""

    tick_s: float = 0.02
    """Real time between two rounds of stepping physics and publishing `/clock` and `joint_states`."""
    look_ahead_s: float = 0.06
    """The controller keeps at least this much simulated time queued. Keep it at `tick_s` or more."""
    batch_s: float = 0.0
    """How much more it sends each time. A new goal or a stop acts within the look-ahead plus this."""


@dataclass(frozen=True)
class Demo:
    """A demo's nodes, options, topics and services."""

    name: str
    description: str
    world: Plugin
    """A WorldPlugin, for `physics_sim`."""
    controller: Plugin | None = None
    """A ControllerPlugin, for `motor_controller`; a demo with no robot has none."""
    diagnostics: Plugin | None = None
    """A DiagnosticsPlugin."""
    timing: Timing = Timing()
    nodes: tuple[NodeSpec, ...] = ()
    options: tuple[Parameter, ...] = ()
    """Each is given to every node and plug-in that has a parameter of its name."""
    topics: tuple[Topic, ...] = ()
    services: tuple[Service, ...] = ()
    writable: tuple[Topic | Service | Parameter, ...] = ()
    """All that a client of the bridge may publish, call or set."""
    inputs: tuple[Topic, ...] = ()
    """The topics that, played from a bag into the live demo, reproduce its outcome."""
    prepare: str = ""
    """`module:function` from Options to Options, run before any node starts. It may raise InputError."""
    warm_up: str = ""
    """`module:function` that loads what several nodes need. `robolab DEMO` runs it once, for them all."""
    outputs: tuple[Parameter, ...] = ()
    """The options that name a file to write. They are checked before any node starts."""
    analysis: str = ""
    """`module:function` from a Bag to the fields that `robolab analyze` adds to its report."""
    listeners: tuple[tuple[str, Topic], ...] = ()
    """Nodes that only give out sound, and so run beside a replay, each with the topic that it publishes."""
    grammar: str = ""
    """`module:NAME` of the spoken commands. Any other transcript is kept from bags and visitors."""
    offline: str = ""
    """`module:function` for `robolab do`: from the texts, the options and a callback that shows each
    CommandOutcome, to a CommandReport."""

    @property
    def all_nodes(self) -> tuple[NodeSpec, ...]:
        physics = (common.PAUSED, common.TIME_SCALE, common.CONTROLLER_TIMEOUT, common.EXPECTED_NODES)
        watch = (common.NODE_TIMEOUT, common.EXPECTED_NODES, DURATION)
        shared = [
            _shared("physics_sim:PhysicsSim", "Steps PyBullet and owns the clock.", physics, self.world)
        ]
        if self.controller:
            purpose = "Turns goals into setpoints within the limits."
            shared.append(_shared("motor_controller:MotorController", purpose, (), self.controller))
        purpose = "Names a node that is down, and compares plan with outcome."
        shared.append(_shared("diagnostics:Diagnostics", purpose, watch, self.diagnostics))
        return *shared, *self.nodes, viewing.RECORDER, viewing.BRIDGE, _MODEL_RELAY

    @property
    def all_options(self) -> tuple[Parameter, ...]:
        return *self.options, *viewing.OPTIONS, DURATION, ONLY, WITHOUT, USE_SIM_TIME

    @property
    def all_topics(self) -> tuple[Topic, ...]:
        topics = [common.CLOCK, common.PHYSICS_STATE, common.ROBOT_DESCRIPTION]
        if self.controller:
            topics += [common.JOINT_STATES, common.JOINT_TRAJECTORY, common.JOINT_SETPOINTS]
            topics += [common.CONTROLLER_STATE, common.GOALS, common.CANCEL_GOAL]
        topics += [common.DIAGNOSTICS, common.HEALTH, common.HEARTBEATS, common.REFUSALS]
        return tuple(dict.fromkeys([*topics, *self.topics]))

    @property
    def all_services(self) -> tuple[Service, ...]:
        shared = [common.STOP] if self.controller else []
        return tuple(dict.fromkeys([*shared, *self.services]))

    @property
    def writable_parameters(self) -> tuple[tuple[str, Parameter], ...]:
        """Each parameter that the bridge may set, with the name of its node."""
        return tuple(
            (node.name, parameter)
            for node in self.all_nodes
            for parameter in node.parameters
            if parameter in self.writable and not (parameter.is_path or parameter.read_only)
        )

    def node(self, name: str) -> NodeSpec:
        nodes = {node.name: node for node in self.all_nodes}
        if name not in nodes:
            raise InputError(f"the {self.name} demo has no node {name!r}; {suggestion(name, nodes)}")
        return nodes[name]

    def processes(self, given: Mapping[str, Value]) -> dict[str, Options]:
        """The nodes to start for these options, each with its parameters. Raises InputError."""
        options = {option.name: given.get(option.name, option.default) for option in self.all_options}
        only, without = self._named(options[ONLY.name]), self._named(options[WITHOUT.name])
        if self.prepare:
            options = load_object(self.prepare)(options)
        wanted = [node for node in self.all_nodes if not node.when or {**given, **options}.get(node.when)]
        local = [node for node in wanted if node.name not in without and (not only or node.name in only)]
        if not local:
            raise InputError("these options leave no node to start")
        if options.get(DURATION.name) and not any(DURATION in node.parameters for node in local):
            raise InputError("diagnostics keeps the duration, so give that option where diagnostics runs")
        options[common.EXPECTED_NODES.name] = ",".join(node.name for node in local)
        self.check_files({**given, **options}, local)
        for_all = {USE_SIM_TIME.name: True} if options.get(USE_SIM_TIME.name) else {}
        return {
            node.name: {each.name: options[each.name] for each in node.parameters if each.name in options}
            | for_all
            for node in local
        }

    def check_files(self, options: Options, local: Iterable[NodeSpec]) -> None:
        """Raise InputError for an output of the `local` nodes that cannot be written, or would do harm."""

        def names(parameters: Iterable[Parameter]) -> list[str]:
            return [str(options.get(each.name, "")) for each in dict.fromkeys(parameters)]

        used = [each for node in local for each in node.parameters]
        written = (*self.outputs, viewing.RECORD)
        # A camera or a model is a file only sometimes, so whatever is fixed at the start may name one.
        read = [each for node in self.all_nodes for each in node.parameters if each.read_only or each.is_path]
        check_outputs(
            names(each for each in used if each in self.outputs),
            inputs=[user_path(name) for name in names(each for each in read if each not in written) if name],
            new_folders=names(each for each in used if each == viewing.RECORD),
        )

    def _named(self, names: Value) -> set[str]:
        return {self.node(name).name for name in str(names).replace(",", " ").split()}


def _shared(location: str, description: str, own: tuple[Parameter, ...], plugin: Plugin | None) -> NodeSpec:
    parameters = own + (plugin.parameters if plugin else ())
    return NodeSpec(location.partition(":")[0], f"robolab_ros.nodes.{location}", description, parameters)
