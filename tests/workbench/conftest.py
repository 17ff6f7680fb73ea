import json
import shutil
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient

from verbarm.workbench.api import application
from verbarm.workbench.bench import Bench


@pytest.fixture
def bench(small_set, tmp_path):
    return Bench(shutil.copytree(small_set.folder, tmp_path / "set"))


@pytest.fixture
def client(bench):
    with TestClient(application(bench), base_url="http://127.0.0.1:8000") as client:
        yield client


@pytest.fixture
def enrol(client):
    """Gives the path of a speaker's link."""

    def enrol(name, language="zuna", **more):
        reply = client.post("/api/speakers", json={"language": language, "name": name, **more})
        return f"/speak/{reply.raise_for_status().json()['key']}"

    return enrol


@pytest.fixture
def serve():
    """Starts `verbarm serve` on a free port of loopback, and gives the process and its address."""
    servers = []

    def serve(folder):
        command = [sys.executable, "-m", "verbarm", "serve", str(folder), "--port", "0", "--json"]
        servers.append(server := subprocess.Popen(command, stdout=subprocess.PIPE))
        return server, json.loads(server.stdout.readline())["url"]

    yield serve
    for server in servers:
        server.terminate()
        server.communicate()
