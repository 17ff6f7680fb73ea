"""What a sentence means: the grammar's features, sorted into clauses and the things that they refer to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace

Meaning = Mapping[str, str]
MODIFIERS = ("dir", "manner", "repetition")  # Their values are words of the lexicon, as the verb's is.
ORDER = ("order", "than")  # `order` is before, after or first. With `than`: "after that", "but first".
SIDEWAYS = frozenset({"left", "right", "away", "toward"})


class Malformed(ValueError):
    """The features do not make up a command. A learned grammar allows some readings that do not.

    If it has a message, that is for the user.
    """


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
    plural: str = ""  # Set, as `all` or `both` may be, if every object that fits is meant.
    all: str = ""
    both: str = ""
    rel: str = ""
    where: "Reference | None" = None
    also: "Reference | None" = None  # The next in a list of objects.
    text: str = ""  # As it was said, for messages.

    def __str__(self) -> str:
        return self.text

    def __iter__(self) -> Iterator["Reference"]:
        """Itself, the landmarks that it is found by, and the rest of its list."""
        yield self
        yield from self.where or ()
        yield from self.also or ()

    @property
    def several(self) -> bool:
        """Whether it means every object that fits."""
        return bool(self.plural or self.all or self.both)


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

    @property
    def references(self) -> list[Reference]:
        """Every description of an object in it."""
        return [each for clause in self.clauses for role in (clause.obj, clause.to) for each in role or ()]


def reading_of(meaning: Meaning, passed_over: tuple[str, ...] = ()) -> Reading:
    """Raises Malformed if any feature has no place."""
    own, roles = _sorted(meaning)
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
    """In the order in which they are to be done."""
    clauses, orders = list[Clause](), list[str]()
    while meaning:
        own, roles = _sorted(meaning)
        order, than = (own.pop(name, "") for name in ORDER)
        meaning = roles.pop("then", {})
        clauses.append(_clause(own, roles, clauses[-1] if clauses else None, last=not meaning))
        orders.append(f"{order} {than}".strip())
    if orders in (["before"], ["after"]) or "first" in orders[1:]:
        raise Malformed
    if orders[0] != "before" and not {"after", "first but"} & {*orders[1:]}:
        return tuple(clauses)
    if len(clauses) > 2:
        raise Malformed("It is not clear which step comes first. Give them in the order in which to do them.")
    later, earlier = clauses
    if earlier.obj and earlier.obj.it and later.obj and not later.obj.it:  # "Lift the box after you tap it."
        return replace(earlier, obj=later.obj), replace(later, obj=earlier.obj)
    return earlier, later


def _clause(
    own: dict[str, str], roles: dict[str, dict[str, str]], previous: Clause | None, *, last: bool
) -> Clause:
    if own.pop("moves", None):  # A verb such as "open" is said only of what has a handle.
        roles["obj"] = roles.get("obj", {"it": "it", "text": "it"}) | {"part": "handle"}
    if roles.keys() - {"obj", "to", "lamp"} or own.keys() - {"verb", "axis", "switch", *MODIFIERS}:
        raise Malformed
    obj = _reference(roles["obj"], place=False) if "obj" in roles else None
    to = _reference(roles["to"], place=True) if "to" in roles else None
    if previous and own.keys() == {"dir"} and not to:  # "Push it left, then right" leaves out the verb.
        if own["dir"] not in SIDEWAYS or not SIDEWAYS & {*previous.modifiers}:
            raise Malformed
        kept = (each for each in previous.modifiers if each not in SIDEWAYS)
        return replace(previous, modifiers=(own["dir"], *kept), obj=obj)
    points_out = obj and not (last or own or to or previous)
    if not ("verb" in own or ("switch" in own and obj and "dir" not in own) or points_out):
        raise Malformed
    modifiers = tuple(own.pop(name) for name in MODIFIERS if name in own)
    return Clause(modifiers=modifiers, obj=obj, to=to, **own)


def _reference(meaning: Meaning, *, place: bool) -> Reference:
    own, roles = _sorted(meaning)
    if (
        own.keys() - {field.name for field in fields(Reference) if field.default == ""}
        or roles.keys() - ({"where"} if place else {"where", "also"})
        or ("rel" in own) != place
        or ("it" in own and "also" in roles)
        or not own.keys() - {"rel", "text"}
    ):
        raise Malformed
    where = _reference(roles["where"], place=True) if "where" in roles else None
    also = _reference(roles["also"], place=False) if "also" in roles else None
    if (
        also and (also.plural or also.also) and "kind" not in own
    ):  # "The red and blue blocks" are one of each.
        if also.plural:
            also = replace(also, plural="", all="all")
        own |= {"kind": also.kind, "all": also.all}
    return Reference(**own, where=where, also=also)
