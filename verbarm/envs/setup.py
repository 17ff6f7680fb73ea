"""One saved configuration of `Control-v0`, so that a policy is evaluated as its data was exported."""

import json
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import gymnasium

from verbarm.envs.wrist import WristControl
from verbarm.errors import InputError
from verbarm.storage import atomically

CONTROL = "verbarm/Control-v0"
FORMAT_VERSION = 1
FILE_NAME = "setup.json"
LARGEST_FILE = 10_000  # bytes


@dataclass(frozen=True)
class Setup:
    """The action space, the rate in Hz, the cameras, and their images' width and height."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    actions: Literal["joints", "wrist"] = "joints"
    rate: int = 60
    cameras: tuple[str, ...] = ()
    size: tuple[int, int] = (128, 128)

    def make(self, **options: Any) -> gymnasium.Env[Any, Any]:
        """The environment. `options` are its others, such as `language`."""
        if self.actions not in ("joints", "wrist"):
            raise InputError(f'The actions are "joints" or "wrist", not "{self.actions}".')
        env = gymnasium.make(CONTROL, rate=self.rate, cameras=self.cameras, size=self.size, **options)
        return WristControl(env) if self.actions == "wrist" else env

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as JSON."""
        with atomically(Path(path)) as file:
            file.write(json.dumps({"verbarm_setup": FORMAT_VERSION, **asdict(self)}, indent=2).encode())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Setup":
        """Read a file that `save` wrote, or the one in an export's folder."""
        from pydantic import TypeAdapter, ValidationError

        file = Path(path, FILE_NAME) if Path(path).is_dir() else Path(path)
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise ValueError(f"it is past the limit of {LARGEST_FILE:,} bytes")
            table = TypeAdapter(dict[str, Any]).validate_json(file.read_text("utf-8-sig"))
            if table.pop("verbarm_setup", FORMAT_VERSION) != FORMAT_VERSION:
                raise ValueError("it has another format version, so upgrade verbarm")
            return TypeAdapter(cls).validate_python(table)
        except ValidationError as error:
            first = error.errors()[0]
            where = "".join(f"`{part}`: " for part in first["loc"][:1])
            raise InputError(f"Cannot read the setup {file}: {where}{first['msg']}.") from None
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the setup {file}: {error}.") from error
