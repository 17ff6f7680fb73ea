"""Where results that are slow to make, and safe to delete, are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """`$VERBARM_CACHE`, or else the user's cache folder."""
    return Path(os.environ.get("VERBARM_CACHE") or user_cache_path("verbarm"))
