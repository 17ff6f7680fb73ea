"""What a sentence means: the grammar's features, sorted into clauses and the things that they refer to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields

Meaning = Mapping[str, str]
MODIFIERS = ("dir", "manner", "repetition")  # Their values are words of the lexicon, as the verb's is.
# A clause with `order` is done before the one that it follows, unless `than` makes it "after that".
ORDER = frozenset({"order", "than"})


class Malformed(ValueError):
    """The features do not make up a command. A learned grammar allows some readings that do not."""


@dataclass(frozen=True)
class Reference:
    """A description of an object. With `rel`, it is a place: on, in or beside that object."""

    kind: str = ""
    part: str = ""  # Set if it must have a handle.
    colour: str = ""
    size: str = ""
    side: str = ""  # Which of several: left, right, near, far, highest, lowest or middle.
    it: str = ""  # Set if it is the object last spoken of.
    other: str = ""  # Set if it is not that object.
    any: str = ""  # Set if any object that fits will do.
    rel: str = ""
    where: "Reference | None" = None
    text: str = ""  # As it was said, for messages.

    def __str__(self) -> str:
        return self.text

    def __iter__(self) -> Iterator["Reference"]:
        """Itself, and the landmarks that it is found by."""
        yield self
        yield from self.where or ()


@dataclass(frozen=True)
class Clause:
    """One thing to do. With neither a verb nor `switch`, it only points out its object."""

    verb: str = ""
    modifiers: tuple[str, ...] = ()
    axis: str = ""  # Of a turn. The lexicon's one word serves for both.
    switch: str = ""  # The state, on or off, in which a light is wanted.
    obj: Reference | None = None
    to: Reference | None = None

    @property
    def command(self) -> str:
        """Its words for the lexicon. A particle that is part of the verb is not said twice."""
        return " ".join([self.verb, *(each for each in self.modifiers if each not in self.verb.split())])


@dataclass(frozen=True)
class Reading:
    """One way to take a sentence: clauses to carry out in order, or to be the meaning of a new word."""

    clauses: tuple[Clause, ...]
    defines: str = ""
    passed_over: tuple[str, ...] = ()


def reading_of(meaning: Meaning, passed_over: tuple[str, ...] = ()) -> Reading:
    """Raises Malformed if any feature has no place."""
    own, roles = _sorted(meaning)
    if own.keys() & ORDER:
        raise Malformed
    if "name" not in own:
        return Reading(_clauses(meaning), passed_over=passed_over)
    if own.keys() != {"name"} or roles.keys() != {"means"}:
        raise Malformed
    return Reading(_clauses(roles["means"]), own["name"], passed_over)


def _sorted(meaning: Meaning) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """The features of its own, and those of each of its roles."""
    own, roles = {}, dict[str, dict[str, str]]()
    for name, value in meaning.items():
        role, dot, inner = name.partition(".")
        if dot:
            roles.setdefault(role, {})[inner] = value
        else:
            own[name] = value
    return own, roles


def _clauses(meaning: Meaning) -> tuple[Clause, ...]:
    own, roles = _sorted(meaning)
    for name in ORDER:
        own.pop(name, None)
    if own.pop("moves", None):  # A verb such as "open" is said only of what has a handle.
        roles["obj"] = roles.get("obj", {"it": "it", "text": "it"}) | {"part": "handle"}
    modifiers = tuple(own.pop(name) for name in MODIFIERS if name in own)
    if own.keys() - {"verb", "axis", "switch"} or roles.keys() - {"obj", "to", "lamp", "then"}:
        raise Malformed
    obj, to = (
        _reference(roles[name], place=name == "to") if name in roles else None for name in ("obj", "to")
    )
    points_out = obj and "then" in roles and not (own or modifiers or to)
    if not ("verb" in own or ("switch" in own and obj and "dir" not in meaning) or points_out):
        raise Malformed
    clause = Clause(modifiers=modifiers, obj=obj, to=to, **own)
    if "then" not in roles:
        return (clause,)
    following, *rest = _clauses(roles["then"])
    goes_first = roles["then"].keys() & ORDER == {"order"}
    return (following, clause, *rest) if goes_first else (clause, following, *rest)


def _reference(meaning: Meaning, *, place: bool) -> Reference:
    own, roles = _sorted(meaning)
    known = {field.name for field in fields(Reference)} - {"where"}
    if (
        own.keys() - known
        or roles.keys() - {"where"}
        or ("rel" in own) != place
        or not own.keys() - {"rel", "text"}
    ):
        raise Malformed
    return Reference(**own, where=_reference(roles["where"], place=True) if roles else None)
