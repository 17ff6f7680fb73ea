"""The files that an object is read from."""

from pathlib import Path

LARGEST_FILE = 50_000_000  # bytes


class Sources:
    """Reads files, and can tell later whether any has changed."""

    def __init__(self) -> None:
        self._stamps: dict[Path, tuple[int, int] | None] = {}

    def read(self, path: Path, limit: int = LARGEST_FILE) -> bytes:
        """The bytes of a file. One that is missing, empty or too large raises ValueError."""
        self._stamps[path] = _stamp(path)
        if not path.is_file():
            raise ValueError("it is not a file" if path.exists() else "there is no such file")
        if (size := path.stat().st_size) > limit:
            raise ValueError(f"its {size:,} bytes are past the limit of {limit:,}")
        if not (data := path.read_bytes()).strip():
            raise ValueError("the file is empty")
        return data

    def unchanged(self) -> bool:
        """Whether every file that was asked for is as it was."""
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())


def _stamp(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
