"""The command line. It owns its process, so it sets that up for speed before anything heavy is imported."""

import atexit
import gc
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our matrices are tiny, and idle threads spin.
gc.set_threshold(200_000)  # Imports make many objects and no garbage.
atexit.register(gc.freeze)  # Nor is there any need to look for it on the way out.
