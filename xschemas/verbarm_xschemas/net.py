"""Petri nets as plain data (Bailey 1997, §3.2.2-3.2.4), and a builder that reads like their figures."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral

START = "start"
DONE = "done"
_FAILED = "failed: "
DEFAULT_TIMEOUT = 5.0  # s. Over twice the slowest ordinary movement.
CALL_TIMEOUT = 30.0  # s for a whole subschema, retries included.

Value = float | str | bool | tuple[float, ...] | None
Places = str | Iterable[str] | Mapping[str, int]


def failed(reason: str) -> str:
    """The place that ends a run with this failure."""
    return _FAILED + reason


def failure_in(place: str) -> str | None:
    """The reason that `place` stands for, if it is a failure."""
    return place.removeprefix(_FAILED) if place.startswith(_FAILED) else None


@dataclass(frozen=True)
class Condition:
    """One side of a place that is filled from outside the net, and that firing never empties.

    A percept is filled by the body. A setting is filled by the parameter of the same name, which is how
    language steers a net. `~condition` is the other side. While the answer is unknown, both are empty.
    """

    name: str
    side: bool = True
    setting: bool = False

    def __invert__(self) -> "Condition":
        return replace(self, side=not self.side)

    def __str__(self) -> str:
        return self.name if self.side else f"not {self.name}"


@dataclass(frozen=True)
class Parameter:
    """An argument whose value is supplied when the net is run."""

    name: str


@dataclass(frozen=True)
class Request:
    """A synergy and its arguments."""

    synergy: str
    arguments: Mapping[str, Value | Parameter] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What a diagram calls it."""
        return self.synergy


@dataclass(frozen=True)
class Call:
    """A whole x-schema, run as one step of another (§3.5).

    `goal` holds the features to run it with. `roles` says what fills each of its roles, where that differs
    from the caller's: `{"object": "topmost"}`.
    """

    schema: str
    goal: Mapping[str, Value | Parameter] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What a diagram calls it."""
        return self.schema


@dataclass(frozen=True)
class Transition:
    """Takes tokens when it fires and gives tokens when it ends.

    With a request or a call it is durative (§3.2.3): it ends when that does, or when any abort arc in `until`
    has a token. If that fails or outlasts `timeout`, the transition gives the tokens of `otherwise`; with
    none, the whole run fails.
    """

    name: str
    takes: Mapping[str, int]
    gives: Mapping[str, int]
    when: tuple[Condition, ...] = ()
    does: Request | Call | None = None
    until: tuple[Condition | str, ...] = ()
    timeout: float = DEFAULT_TIMEOUT
    or_fail: str = "timed out"
    otherwise: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Net:
    """An x-schema. Where transitions compete for a token, the one listed first fires."""

    name: str
    transitions: tuple[Transition, ...]
    marking: Mapping[str, int] = field(default_factory=lambda: {START: 1})

    def __post_init__(self) -> None:
        names = Counter(transition.name for transition in self.transitions)
        _check_tokens(self.marking, 0, f"The marking of {self.name}")
        for transition in self.transitions:
            if names[transition.name] > 1:
                raise ValueError(f'The net {self.name} has two transitions called "{transition.name}".')
            for arcs in (transition.takes, transition.gives, transition.otherwise):
                _check_tokens(arcs, 1, f'The transition "{transition.name}"')
            if not transition.timeout > 0:
                raise ValueError(f'The transition "{transition.name}" needs a timeout of more than 0 s.')
            if transition.otherwise and transition.does is None:
                raise ValueError(
                    f'The transition "{transition.name}" has `otherwise`, but nothing that could fail.'
                )

    def _repr_svg_(self) -> str | None:
        from verbarm_xschemas.drawing import svg

        try:
            return svg(self)
        except ValueError:  # Too large to draw. A notebook then shows it as text.
            return None

    @property
    def places(self) -> tuple[str, ...]:
        """The ordinary places, in order of first mention."""
        arcs = (place for each in self.transitions for place in (*each.takes, *each.gives, *each.otherwise))
        return tuple(dict.fromkeys((*self.marking, *arcs)))

    def without(self, *names: str) -> "Net":
        """A copy that lacks these transitions."""
        self._check(names)
        return replace(self, transitions=tuple(each for each in self.transitions if each.name not in names))

    def silencing(self, *names: str) -> "Net":
        """A copy in which these transitions pass their tokens on and do nothing else."""
        self._check(names)
        kept = (
            replace(each, does=None, otherwise={}) if each.name in names else each
            for each in self.transitions
        )
        return replace(self, transitions=tuple(kept))

    def _check(self, names: Iterable[str]) -> None:
        known = [transition.name for transition in self.transitions]
        for name in names:
            if name not in known:
                raise ValueError(f'{self.name} has no transition "{name}". It has: {", ".join(known)}.')


class NetBuilder:
    """Collects transitions. Places exist by being mentioned, and `start` holds the first token.

    >>> net = NetBuilder("fork")
    >>> net.transition("split", "start", to={"ready": 2})
    >>> net.transition("join", {"ready": 2}, to="done")
    >>> net.build().places
    ('start', 'ready', 'done')
    """

    def __init__(self, name: str, marking: Mapping[str, int] | None = None) -> None:
        self._name = name
        self._marking = {START: 1, **(marking or {})}
        self._transitions: list[Transition] = []

    def transition(
        self,
        name: str,
        takes: Places,
        *,
        to: Places,
        when: Condition | Iterable[Condition] = (),
        does: Request | Call | None = None,
        until: Condition | str | Iterable[Condition | str] = (),
        timeout: float | None = None,
        or_fail: str = "timed out",
        otherwise: Places = (),
    ) -> None:
        """Add a transition. Places are one name, several names, or a mapping from names to arc weights."""
        guards = (when,) if isinstance(when, Condition) else tuple(when)
        aborts = (until,) if isinstance(until, Condition | str) else tuple(until)
        if timeout is None:
            timeout = CALL_TIMEOUT if isinstance(does, Call) else DEFAULT_TIMEOUT
        self._transitions.append(
            Transition(
                name,
                _weights(takes),
                _weights(to),
                guards,
                does,
                aborts,
                timeout,
                or_fail,
                _weights(otherwise),
            )
        )

    def build(self) -> Net:
        """The finished net."""
        return Net(self._name, tuple(self._transitions), self._marking)


def _check_tokens(tokens: Mapping[str, int], least: int, whose: str) -> None:
    for place, count in tokens.items():
        if not isinstance(place, str):
            raise ValueError(f"{whose} has {place!r} for a place. A place is a name; percepts go in `when`.")
        if not isinstance(count, Integral) or count < least:
            raise ValueError(f'{whose} has {count!r} tokens for "{place}": less than {least}, or not whole.')


def _weights(places: Places) -> dict[str, int]:
    if isinstance(places, Mapping):
        return dict(places)
    return dict(Counter([places] if isinstance(places, str) else places))
