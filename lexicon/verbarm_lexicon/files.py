"""Writing a learned model's file."""

import uuid
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    """The file takes the place of `path` only once it is complete."""
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
