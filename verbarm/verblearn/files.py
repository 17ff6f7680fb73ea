"""Reading and writing each kind of file in §A.1. All are words and braces, with `//` comments."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from verbarm.errors import LONGEST_QUOTE, InputError, unknown
from verbarm.storage import atomically
from verbarm.tables import read_text
from verbarm_lexicon import LexiconError, Parameters

T = TypeVar("T")
File = str | PathLike[str]
FStruct = dict[str, str]

SWITCHES = ("verbosesenses", "testrecognition")  # They only chose what VerbLearn printed.
_TOKEN = re.compile(r"[{}=]|[^\s{}=]+")


@dataclass(frozen=True)
class Grounded:
    """A scenario to perform: the names of an environment, such as "cube_hand_off", and of a goal."""

    environment: str
    goal: str


@dataclass(frozen=True)
class Ungrounded:
    """A scenario that is only its initial world state and its final linking f-struct."""

    initial: FStruct
    final: FStruct


@dataclass(frozen=True)
class ParameterFile:
    """The parameters of Figure 6.3, and the values of each feature to learn with."""

    parameters: Parameters = field(default_factory=Parameters)
    motor: Mapping[str, Sequence[str]] = field(default_factory=dict)
    world: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """The names of the scenarios to train on, and of those for each test."""

    train: Sequence[str] = ()
    recognize: Sequence[str] = ()
    obey: Sequence[str] = ()


class _Reader:
    """A file's tokens, in lower case, taken one at a time."""

    def __init__(self, path: File) -> None:
        self._path, self._line = Path(path), 1
        if not (text := read_text(self._path)).strip():
            raise InputError(f"{path} is empty.")
        lines = enumerate(text.casefold().splitlines(), 1)
        self._tokens: list[tuple[int, str]] = [
            (n, token) for n, line in lines for token in _TOKEN.findall(line.partition("//")[0])
        ]
        self._tokens.reverse()

    @property
    def next(self) -> str | None:
        return self._tokens[-1][1] if self._tokens else None

    def error(self, cause: object) -> InputError:
        return InputError(f"{self._path}, line {self._line}: {str(cause).rstrip('.')}.")

    def take(self, what: str, mark: str | None = None) -> str:
        """The punctuation `mark`, or else a word."""
        if not self._tokens:
            raise self.error(f"expected {what}, but the file ends")
        self._line, token = self._tokens.pop()
        if (token if token in "{}=" else None) != mark:
            raise self.error(f'expected {what}, not "{token[:LONGEST_QUOTE]}"')
        return token

    def braced(self, item: Callable[[], T]) -> list[T]:
        self.take('"{"', "{")
        items = []
        while self.next not in ("}", None):
            items.append(item())
        self.take('"}"', "}")
        return items

    def words(self) -> list[str]:
        return self.braced(lambda: self.take('a name or "}"'))

    def fstruct(self) -> FStruct:
        fstruct: FStruct = {}

        def pair() -> None:
            name = self._new(fstruct, 'a feature or "}"')
            self.take(f'"=" after "{name}"', "=")
            fstruct[name] = self.take(f'a value of "{name}"')

        self.braced(pair)
        return fstruct

    def entries(self, value: Callable[[str], T]) -> dict[str, T]:
        """The whole file, as names that are each followed by a value."""
        entries: dict[str, T] = {}
        while self.next:
            name = self._new(entries, "a name")
            entries[name] = value(name)
        return entries

    def _new(self, taken: Mapping[str, object], what: str) -> str:
        if (name := self.take(what)) in taken:
            raise self.error(f'"{name}" is given twice')
        return name


def read_specs(path: File) -> dict[str, Grounded | Ungrounded]:
    """Read `scenario/specs`."""
    reader = _Reader(path)
    return reader.entries(
        lambda _: (
            Ungrounded(reader.fstruct(), reader.fstruct())
            if reader.next == "{"
            else Grounded(reader.take("an environment or an f-struct"), reader.take("a goal's name"))
        )
    )


def read_fstructs(path: File) -> dict[str, FStruct]:
    """Read `scenario/goals`, `scenario/initial` or `scenario/final`."""
    reader = _Reader(path)
    return reader.entries(lambda _: reader.fstruct())


def read_labels(path: File) -> dict[str, str]:
    """Read pairs of a scenario and its label, in which a dash separates slots and "_" stands for a space."""
    reader = _Reader(path)
    return reader.entries(lambda name: reader.take(f"the label of {name}").replace("_", " "))


def read_dataset(path: File) -> Dataset:
    """Read a file of `dataset/`."""
    reader, parts = _Reader(path), list(asdict(Dataset()))

    def part(name: str) -> list[str]:
        if name not in parts:
            raise reader.error(unknown("part", name, parts))
        return reader.words()

    return Dataset(**reader.entries(part))


def read_parameters(path: File) -> ParameterFile:
    """Read a file of `param/`. Parameters that it leaves out have their typical values."""
    reader = _Reader(path)
    given: dict[str, str] = {}
    virt: dict[str, float] = {}
    features: dict[str, dict[str, list[str]]] = {"motorfeatures": {}, "worldfeatures": {}}

    def feature() -> tuple[str, list[str]]:
        name = reader.take('a feature or "}"')
        virt.update(Parameters.of({"virt": {name: reader.take(f'the virtual samples of "{name}"')}}).virt)
        return name, reader.words()

    def entry(name: str) -> None:
        if name in features:
            features[name] = dict(reader.braced(feature))
        elif (value := reader.take(f'the value of "{name}"')) and name not in SWITCHES:
            Parameters.of({name: value})
            given[name] = value

    try:
        reader.entries(entry)
    except LexiconError as error:
        raise reader.error(error) from error
    return ParameterFile(replace(Parameters.of(given), virt=virt), *features.values())


def write_specs(path: File, specs: Mapping[str, Grounded | Ungrounded]) -> None:
    """Write `scenario/specs`."""
    lines = (
        f"{_word(name)} {_word(spec.environment)} {_word(spec.goal)}"
        if isinstance(spec, Grounded)
        else f"{_word(name)} {_fstruct(spec.initial)} {_fstruct(spec.final)}"
        for name, spec in specs.items()
    )
    _write(path, "Scenarios", lines)


def write_fstructs(path: File, fstructs: Mapping[str, Mapping[str, str]], comment: str = "F-structs") -> None:
    """Write `scenario/goals`, `scenario/initial` or `scenario/final`."""
    _write(path, comment, (f"{_word(name)} {_fstruct(each)}" for name, each in fstructs.items()))


def write_labels(path: File, labels: Mapping[str, str], comment: str = "Labels") -> None:
    """Write what `read_labels` reads."""
    _write(path, comment, (f"{_word(name)} {_word(label)}" for name, label in labels.items()))


def write_dataset(path: File, dataset: Dataset) -> None:
    """Write a file of `dataset/`."""
    _write(path, "Dataset", (f"{part} {_words(names)}" for part, names in asdict(dataset).items()))


def write_parameters(path: File, file: ParameterFile) -> None:
    """Write a file of `param/`, under the names of Appendix A."""
    numbers = asdict(file.parameters)
    virt, lines = {"schema": 0.05} | numbers.pop("virt"), []
    for name, value in numbers.items():
        printed = "MinInterpret" if name == "min_obey" else name.title().replace("_", "")
        lines.append(f"{printed:17}{'Infinity' if value == math.inf else str(value).lower()}")
    for heading, features in (("MotorFeatures", file.motor), ("WorldFeatures", file.world)):
        rows = [f"    {_word(name)} {virt.get(name, 1)} {_words(each)}" for name, each in features.items()]
        lines += [f"{heading} {{", *rows, "}"]
    _write(path, "Parameters", lines)


def _word(text: str) -> str:
    word = "_".join(text.split())
    if not word or re.search(r"[{}=]|//", word):
        raise InputError(
            f'VerbLearn\'s files cannot hold "{text[:LONGEST_QUOTE]}": it is blank or has {{}}= or //.'
        )
    return word


def _words(words: Iterable[str]) -> str:
    return f"{{{' '.join(map(_word, words))}}}"


def _fstruct(fstruct: Mapping[str, str]) -> str:
    return f"{{{' '.join(f'{_word(name)}={_word(value)}' for name, value in fstruct.items())}}}"


def _write(path: File, comment: str, lines: Iterable[str]) -> None:
    text = "\n".join([f"// {comment}", *lines, ""])
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with atomically(Path(path)) as file:
        file.write(text.encode())
