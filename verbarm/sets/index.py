"""The lines of a file that only grows, read without holding them."""

from bisect import bisect
from collections.abc import Iterator
from pathlib import Path

BLOCK = 1 << 18  # bytes. Two numbers are kept for each, and one is read to reach any line.


class Lines:
    """The lines that were whole when the file was opened. One without its newline was cut off."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._counts, self._offsets = [0], [0]  # Lines and bytes before each block, and after the last.
        self._held: tuple[int, list[bytes]] = (-1, [])
        with path.open("rb") as file:
            while block := file.read(BLOCK) + file.readline():
                self._counts.append(self._counts[-1] + block.count(b"\n"))
                self._offsets.append(self._offsets[-1] + block.rfind(b"\n") + 1)
                if not block.endswith(b"\n"):  # A writer may be finishing it now.
                    break

    def __len__(self) -> int:
        return self._counts[-1]

    @property
    def size(self) -> int:
        """The bytes that the whole lines fill."""
        return self._offsets[-1]

    def __getitem__(self, number: int) -> bytes:
        number = range(len(self))[number]
        block = bisect(self._counts, number) - 1
        held = self._held
        if held[0] != block:
            held = self._held = block, self._block(block)
        return held[1][number - self._counts[block]]

    def __iter__(self) -> Iterator[bytes]:
        for block in range(len(self._counts) - 1):
            yield from self._block(block)

    def _block(self, block: int) -> list[bytes]:
        start, end = self._offsets[block : block + 2]
        with self._path.open("rb") as file:
            file.seek(start)
            lines = file.read(end - start).split(b"\n")[:-1]
        if len(lines) != self._counts[block + 1] - self._counts[block]:
            raise OSError(f"{self._path} was rewritten after it was opened. Open the set again.")
        return lines
