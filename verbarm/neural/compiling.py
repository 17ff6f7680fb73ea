"""From a Petri net to threshold units (Bailey 1997, §3.3.1, with durative transitions as in Figure 3.3).

The thesis's design lets two transitions race for one token. Here a ring of pacemaker units gates the others,
and inhibition lets one thing happen in each round of it. The units that fire on each beat are:

    0  the places, holding what the last round left
    1  ready: a transition has its tokens       due: a synergy has not had this tick
    2  attend: the body is asked for a percept
    3  enabled: its conditions hold too         arc: an abort arc has a token
    4  fire: the first enabled transition       turn: the oldest synergy that is due
    5  start, or abort, expire, serve and motor; quiet, if nothing is left to do in this tick
    6  complete or fail, by the body's reply to the motor unit
"""

from collections.abc import Iterator, Mapping, Sequence
from weakref import finalize

from verbarm.errors import InputError
from verbarm.neural.circuit import Circuit, CircuitBuilder, Unit
from verbarm_xschemas import REPEAT, Condition, Net, Transition
from verbarm_xschemas.net import DONE, failure_in
from verbarm_xschemas.runs import PATIENCE, TIME_LIMIT

MOST_TRANSITIONS = 500  # Each inhibits all that are listed after it, so links grow as the square.
MOST_ROOM = 256  # Tokens in a place, or runs of one transition at once. A place's links grow as the square.
GATE = 4096  # A weight that outweighs any count or time, and so switches a unit on or off.
MARGIN = 1e-6  # s. More than a timer's rounding error, and far less than a tick.

BEATS = tuple(Unit("beat", numbers=(number,)) for number in range(7))
TICK, ELAPSED, QUIET = Unit("tick"), Unit("elapsed"), Unit("quiet")
CLOCK, REPEATS_LEFT = Unit("clock"), Unit("repeats left")
_CHOSEN, _ENDED, _RUNNING, _SERVED = map(Unit, ("chosen", "ended", "number running", "number served"))

Room = Mapping[Unit, int]  # By `crowded` unit: the tokens or runs to make room for, if more than usual.
_COMPILED: dict[int, Circuit] = {}  # By the net's id, for as long as the net lives. A net has no hash.


def token(place: str, number: int) -> Unit:
    """The unit that is active while the place has at least this many tokens."""
    return Unit("token", place, (number,))


def side(condition: Condition) -> Unit:
    """The unit for one side of a percept or setting."""
    return Unit(
        ("setting" if condition.setting else "percept") + " not" * (not condition.side), condition.name
    )


def conditions(net: Net) -> list[Condition]:
    """The true side of each percept and setting that the net reads."""
    arcs = (arc for each in net.transitions for arc in (*each.when, *each.until))
    return list(dict.fromkeys(arc if arc.side else ~arc for arc in arcs if isinstance(arc, Condition)))


def usual_room(net: Net) -> dict[Unit, int]:
    """Room for one run of each transition, and for as many tokens as any arc or the marking mentions."""
    room = {Unit("crowded", each.name): 1 for each in net.transitions if each.does}
    arcs = [net.marking, *(arcs for t in net.transitions for arcs in (t.takes, t.gives, t.otherwise))]
    aborting = [arc for each in net.transitions for arc in each.until if isinstance(arc, str)]
    for place in (*net.places, *aborting):
        room[Unit("crowded place", place)] = max(1, *(each.get(place, 0) for each in arcs))
    return room


def compile_net(net: Net, room: Room | None = None) -> Circuit:
    """The circuit that runs the net."""
    room = room or usual_room(net)
    if len(net.transitions) > MOST_TRANSITIONS or max(room.values(), default=0) > MOST_ROOM:
        raise InputError(
            f"The net {net.name} is too large for the neural engine, which takes {MOST_TRANSITIONS}"
            f" transitions and {MOST_ROOM} tokens in a place."
        )
    return _Compiler(net, room).build()


def circuit_of(net: Net) -> Circuit:
    """The net's circuit, compiled once."""
    if id(net) not in _COMPILED:
        _COMPILED[id(net)] = compile_net(net)
        finalize(net, _COMPILED.pop, id(net))
    return _COMPILED[id(net)]


class _Compiler(CircuitBuilder):
    def __init__(self, net: Net, room: Room) -> None:
        super().__init__()
        self._net, self._room = net, room
        self._gifts: dict[str, list[tuple[Unit, int]]] = {}  # By place: each pulse, and the tokens it adds.
        self._endings: dict[str, list[Unit]] = {}
        self._attention: dict[str, list[Unit]] = {}
        self._runs = [run for transition in net.transitions for run in self._copies(transition)]
        self._pacemaker()
        for number, transition in enumerate(net.transitions):
            self._transition(transition, net.transitions[:number])
        self._places()
        self._conditions()
        self._watchdogs()

    def _copies(self, transition: Transition) -> Iterator[Unit]:
        for copy in range(self._room.get(Unit("crowded", transition.name), 0)):
            yield Unit("ongoing", transition.name, (copy + 1,))

    def _all(self, role: str) -> list[Unit]:
        return [run._replace(role=role) for run in self._runs]

    def _pacemaker(self) -> None:
        for number, beat in enumerate(BEATS):
            self.unit(beat, 1, [BEATS[number - 1]])
        self.unit(TICK, 1)
        self.graded(ELAPSED, 0)
        self.unit(_CHOSEN, 1, [Unit("enabled", each.name) for each in self._net.transitions])
        self.unit(_ENDED, 1)
        self.graded(_RUNNING, 0, self._runs)
        self.graded(_SERVED, 0, self._all("served"))
        self.unit(QUIET, 1, [BEATS[4]], [_CHOSEN, *self._all("turn")])

    def _transition(self, transition: Transition, earlier: Sequence[Transition]) -> None:
        """As in Figure 3.9, its threshold is the number of its inputs, and it inhibits its input places."""
        ready, enabled, fire = (Unit(role, transition.name) for role in ("ready", "enabled", "fire"))
        self.unit(ready, len(transition.takes), (token(*arc) for arc in transition.takes.items()))
        self.unit(enabled, 2 + len(transition.when), [BEATS[2], ready, *map(side, transition.when)])
        self.unit(fire, 1, [enabled], (Unit("enabled", each.name) for each in earlier))
        self._attend(ready, transition.when)
        self._take(fire, transition.takes)
        if REPEAT in transition.when:
            self.link([fire], REPEATS_LEFT, -1)
        if transition.does is None:
            self._give(fire, transition.gives)
            return
        runs = list(self._copies(transition))
        self.unit(Unit("crowded", transition.name), 1 + len(runs), [ready, *runs])
        for number, ongoing in enumerate(runs):
            self.unit(ongoing._replace(role="start"), 1 + number, [fire, *runs[:number]], [ongoing])
            self._durative(transition, ongoing)
            self._queue(ongoing)

    def _durative(self, transition: Transition, ongoing: Unit) -> None:
        """Figure 3.3: `ongoing` holds the tokens from `start` until one of four pulses ends the run."""
        roles = "start due turn served begun timer late serve motor moving broken complete fail expire"
        start, due, turn, served, begun, timer, late, serve, motor, moving, broken, complete, fail, expire = (
            ongoing._replace(role=role) for role in roles.split()
        )
        arcs: list[Unit] = []
        aborts: list[Unit] = []
        for number, source in enumerate(transition.until, start=1):
            arc, abort = (Unit(role, ongoing.of, (*ongoing.numbers, number)) for role in ("arc", "abort"))
            self.unit(arc, 2, [begun, token(source, 1) if isinstance(source, str) else side(source)])
            self.unit(abort, 2, [turn, arc], [_CHOSEN, *arcs])
            self._take(abort, {source: 1} if isinstance(source, str) else {})
            arcs.append(arc)
            aborts.append(abort)
        self._attend(due, transition.until)

        self.graded(timer, GATE, [timer, ELAPSED])
        self.link([ongoing], timer, GATE)
        self.unit(late, transition.timeout + MARGIN, [timer])
        self.unit(expire, 2, [turn, late], [_CHOSEN, *arcs])

        # Control and motor output are apart. With the motor unit silent, the step ends a tick later, unmoved.
        for unit in (serve, motor):
            self.unit(unit, 1, [turn], [_CHOSEN, late, *arcs])
        self.unit(moving, 1)
        self.unit(broken, 1)
        self.unit(complete, 3, [motor, begun])
        self.link([serve], complete, 2)
        self.link([moving, broken], complete, -2)
        self.unit(fail, 1, [broken])

        ends = [complete, fail, expire, *aborts]
        self.unit(ongoing, 1, [ongoing, start], ends)
        self.unit(begun, 1, [begun, serve], ends)
        self.unit(served, 1, [served, serve], [TICK, *ends])
        self.unit(due, 1, [ongoing], [served])
        self.link(ends, _ENDED)
        for pulse in (complete, *aborts):
            self._give(pulse, transition.gives)
        for pulse in (fail, expire):
            self._give(pulse, transition.otherwise)
        if not transition.otherwise:
            self.unit(ongoing._replace(role="give up"), 1, [fail, expire])

    def _queue(self, ongoing: Unit) -> None:
        """Synergies take turns, oldest first. `rank` holds the number of older ones that are running."""
        start, due, turn, served, rank, join, move_up = (
            ongoing._replace(role=role)
            for role in ("start", "due", "turn", "served", "rank", "join", "move up")
        )
        self.graded(join, GATE, [_RUNNING])
        self.link([start], join, GATE)
        self.unit(move_up, 2, [_ENDED, ongoing], [served])
        self.graded(rank, GATE, [rank, join])
        self.link([ongoing], rank, GATE)
        self.link([move_up], rank, -1)
        self.unit(turn, 2 * GATE, [_SERVED], [rank])
        self.link([BEATS[3], due], turn, GATE)

    def _attend(self, unit: Unit, arcs: Sequence[Condition | str]) -> None:
        for arc in arcs:
            if isinstance(arc, Condition) and not arc.setting:
                self._attention.setdefault(arc.name, []).append(unit)

    def _take(self, pulse: Unit, tokens: Mapping[str, int]) -> None:
        for place, weight in tokens.items():
            self._gifts.setdefault(place, []).append((pulse, -weight))

    def _give(self, pulse: Unit, tokens: Mapping[str, int]) -> None:
        for place, weight in tokens.items():
            self._gifts.setdefault(place, []).append((pulse, weight))
        ending = next(filter(failure_in, tokens), DONE)
        if ending in tokens:
            self._endings.setdefault(ending, []).append(pulse)

    def _places(self) -> None:
        """A place is a group of units that all excite each other, with thresholds 1, 2, 3 and so on.

        Any number of them can thus keep themselves active, and a pulse of weight w adds w to that number.
        """
        for crowded, room in self._room.items():
            if crowded.role == "crowded place":
                gifts = self._gifts.get(crowded.of, [])
                spare = max([1, *(weight for _, weight in gifts)])
                group = [token(crowded.of, number + 1) for number in range(room + spare)]
                for number, unit in enumerate(group):
                    self.unit(unit, number + 1, group)
                    for pulse, weight in gifts:
                        self.link([pulse], unit, weight)
                self.unit(crowded, 1, [group[room]])
        for place, pulses in self._endings.items():
            self.unit(Unit("end", place), 1, pulses)

    def _conditions(self) -> None:
        """Percepts and settings keep what they were last given from outside. `repeat` follows a counter."""
        for condition in conditions(self._net):
            for unit in map(side, (condition, ~condition)):
                self.unit(unit, 1, [] if condition == REPEAT else [unit])
        self.graded(REPEATS_LEFT, 0, [REPEATS_LEFT])
        self.unit(side(REPEAT), 1, [REPEATS_LEFT])
        self.unit(side(~REPEAT), 0, minus=[REPEATS_LEFT])
        for percept, units in self._attention.items():
            self.unit(Unit("attend", percept), GATE + 1, units)
            self.link([BEATS[1]], Unit("attend", percept), GATE)

    def _watchdogs(self) -> None:
        idle = Unit("idle")
        self.graded(CLOCK, 0, [CLOCK, ELAPSED])
        self.graded(idle, 0, [idle, ELAPSED])
        self.link([_CHOSEN, *self._runs], idle, -GATE)
        for role, timer, limit in (("stalled", idle, PATIENCE), ("timed out", CLOCK, TIME_LIMIT)):
            over = Unit("over", timer.role)
            self.unit(over, limit + MARGIN, [timer])
            self.unit(Unit(role), 2, [BEATS[4], over], [_CHOSEN, *self._all("turn")])
