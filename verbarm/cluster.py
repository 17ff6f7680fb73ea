"""Reaching a Dask cluster whose workers share no files with us."""

import logging
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import cloudpickle

from verbarm.errors import InputError

Client = Any  # A `distributed.Client`, which is there only with the extra.
CONNECTING = 10  # s that a scheduler gets to answer.
DECISIVE = ("verbarm", "pybullet")  # Another version of these makes other scenarios.


@contextmanager
def connected(cluster: str | Client | None) -> Iterator[Client | None]:
    """A client of the scheduler at an address, whose workers have our versions. A given one stays open."""
    if cluster is None:
        yield None
        return
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            "A cluster needs Dask. In verbarm's folder, run: pip install '.[cluster]'"
        ) from error
    connect: Any = distributed.Client
    if isinstance(cluster, distributed.Client):
        yield _checked(cluster)
        return
    if not isinstance(cluster, str) or not cluster.strip():
        raise InputError(
            f'A cluster is a Dask client or an address such as "tcp://host:8786", not {cluster!r}.'
        )
    try:
        client = connect(cluster.strip(), timeout=CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {cluster}: {error}.") from error
    with client:
        yield _checked(client)


def _checked(client: Client) -> Client:
    for package in DECISIVE:
        for worker, found in client.run(version, package, on_error="return").items():
            if found != version(package):
                has = f"{package} {found}" if isinstance(found, str) else f"no {package}"
                raise InputError(
                    f"The worker {worker} has {has}. Install {package} {version(package)} there."
                )
    if not client.nthreads():
        logging.getLogger(__name__).warning("The cluster has no workers yet. Waiting for one.")
    return client


def packed(value: object) -> bytes:
    """A pickle that carries whatever it uses of the user's own modules, which no worker could import."""
    installed = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for name, module in list(sys.modules.items())
        if (file := str(getattr(module, "__dict__", {}).get("__file__"))).endswith(".py")
        and not file.startswith(installed)
        and name.partition(".")[0].partition("_")[0] != "verbarm"
        and name == module.__name__
        and name not in registered
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
