"""One saved configuration of `Control-v0`, so that a policy is evaluated as its data was exported."""

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import gymnasium

from verbarm.envs.curriculum import lasting_name
from verbarm.envs.wrist import WristControl
from verbarm.errors import InputError, choose
from verbarm.storage import atomically

CONTROL = "verbarm/Control-v0"
FORMAT_VERSION = 1
FILE_NAME = "setup.json"
LARGEST_FILE = 10_000  # bytes


@dataclass(frozen=True)
class Setup:
    """The action space, the rate in Hz, the cameras, their images' width and height, and the language.

    An export fills in the language of its commands. Otherwise, without one, it is English.
    """

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    actions: Literal["joints", "wrist"] = "joints"
    rate: int = 60
    cameras: tuple[str, ...] = ()
    size: tuple[int, int] = (128, 128)
    language: str | None = None

    def __post_init__(self) -> None:
        cameras = [self.cameras] if isinstance(self.cameras, str) else self.cameras
        object.__setattr__(self, "actions", choose("action space", self.actions, ("joints", "wrist")))
        object.__setattr__(self, "cameras", tuple(each.strip().casefold() for each in cameras))
        object.__setattr__(self, "size", tuple(self.size))
        object.__setattr__(self, "language", self.language and lasting_name(self.language))

    def make(self, **options: Any) -> gymnasium.Env[Any, Any]:
        """The environment. `options` are its others, such as `verbs`."""
        options = {"language": self.language or "english"} | options
        env = gymnasium.make(CONTROL, rate=self.rate, cameras=self.cameras, size=self.size, **options)
        return WristControl(env) if self.actions == "wrist" else env

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON."""
        with atomically(Path(path)) as file:
            file.write(json.dumps({"verbarm_setup": FORMAT_VERSION, **asdict(self)}, indent=2).encode())

    @classmethod
    def of(cls, given: "Setup | str | PathLike[str] | None") -> "Setup":
        """A setup itself, the one in a file or an export, or the usual one."""
        return given if isinstance(given, Setup) else cls() if given is None else cls.load(given)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Setup":
        """Read a file that `save` wrote, or the one in an export's folder."""
        from pydantic import TypeAdapter, ValidationError

        file = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise ValueError(f"it is past the limit of {LARGEST_FILE:,} bytes")
            table = TypeAdapter(dict[str, Any]).validate_json(file.read_text("utf-8-sig"))
            if (version := table.pop("verbarm_setup", FORMAT_VERSION)) != FORMAT_VERSION:
                raise ValueError(
                    f"`verbarm_setup` is {version!r}, and this verbarm reads version {FORMAT_VERSION}"
                )
            return TypeAdapter(cls).validate_python(table)
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"`{part}`: " for part in first["loc"][:1])
            raise InputError(f"Cannot read the setup {file}: {where}{first['msg']}.") from None
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the setup {file}: {error}.") from error
