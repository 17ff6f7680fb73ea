"""The guards. Other hosts appear only as headers, and only loopback is ever listened on."""

import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx2
import pytest
from fastapi.testclient import TestClient

import verbarm
from verbarm.workbench.api import application
from verbarm.workbench.guard import MOST_BYTES, MOST_TABLE_BYTES, Access
from verbarm.workbench.routes import collecting, modelling
from verbarm.workbench.speakers import enrol as enrolled
from verbarm.workbench.training import lexicon_path


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "127.0.0.1.other.example:8000"},
        {"host": "other.example@127.0.0.1"},
        {"host": "["},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:9"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
    ],
)
def test_foreign_headers_are_refused(client, headers):
    assert client.get("/api/set", headers=headers).status_code == 403
    reply = client.post("/api/speakers", json={"language": "zuna", "name": "ana"}, headers=headers)
    assert reply.status_code == 403
    assert client.get("/api/set", headers={"origin": "http://127.0.0.1:8000"}).json()["languages"] == [
        "english"
    ]


def test_only_loopback_goes_without_a_token():
    assert [Access.on(host).token for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert all(Access.on(host).token for host in ("0.0.0.0", "::", "", "192.0.2.1", "lab.example"))
    assert Access.on("127.0.0.1", names=["proxy.example"]).token
    with pytest.raises(verbarm.InputError, match="at least 16"):
        Access.on("0.0.0.0", "")


def test_a_speakers_link_labels_and_does_nothing_else(bench):
    access, key = Access.on("0.0.0.0"), enrolled(bench, "zuna", "ana").key
    client = TestClient(application(bench, access), base_url="http://localhost")
    routes = [*collecting.routes(bench, None, None, None).routes, *modelling.routes(bench, None).routes]
    assert len(routes) > 30
    for route in routes:
        (method,), path = route.methods, "/api" + route.path.replace("{number}", "0")
        assert client.request(method, path).status_code == 401
        bearer = {"authorization": f"Bearer {key}"}
        assert client.request(method, path, params={"token": key}, headers=bearer).status_code == 401
        assert client.request(method, f"/speak/{key}/%2e%2e/%2e%2e{path}").status_code == 404
    assert client.get("/", params={"token": key}).status_code == 401
    assert client.get("/speak/wrong/state").status_code == 403

    assert client.post(f"/speak/{key}/answer", json={"turn": 0, "words": ["tu"], "speaker": "bo"}).is_success
    assert bench.labels.said("zuna") == [("sc000000", "ana", "tu")]
    assert client.get("/", params={"token": access.token}).url.query == b""
    assert client.post("/api/speakers/renew", json={"key": key}).is_success  # By the cookie.
    assert client.get(f"/speak/{key}/state").status_code == 403


def test_no_path_escapes_the_set(client, bench, tmp_path):
    (secret := tmp_path / "secret.mp4").write_text("secret")
    (bench.folder / "movies" / "sc000000.mp4").symlink_to(secret)
    assert client.get("/api/clips/0.mp4").content[4:8] == b"ftyp"  # Filmed afresh.
    for path in (
        "/static/%2e%2e/api.py",
        f"/static/{secret}",
        "/api/clips/..%2f..%2fsecret.mp4",
        "/api/clips/-1.mp4",
        "/api/clips/0.mp4?view=../../..",
        "/api/attempts/7.mp4",
        "/api/lexicon.json?language=../../manifest",
        "/api/study.zip?name=../secret",
    ):
        assert client.get(path).status_code in (400, 404), path
    names = ("../../x", "/x", "x", "x?", "தமிழ்", "..", "x.test")
    assert {lexicon_path(bench, name).parent for name in names} == {bench.folder / "workbench" / "lexicons"}
    assert len({lexicon_path(bench, name) for name in names}) == len(names)
    (bench.folder / "workbench" / "stills").symlink_to(tmp_path)
    assert "leads out of the set" in client.get("/api/clips/0.jpg").json()["error"]
    client.post("/api/train", json={"language": "english", "split": "none"}).raise_for_status()
    reply = client.post("/api/obey", json={"language": "english", "command": "push", "object": "../a.urdf"})
    assert "Unknown object" in reply.json()["error"]


def test_oversized_and_malformed_requests_get_a_clear_refusal(client, enrol, bench):
    answer = f"{enrol('ana')}/answer"
    for reply in (
        client.post(answer, json={"turn": 0, "words": ["a" * MOST_BYTES]}),
        client.post(answer, content=iter([b" " * MOST_BYTES, b"{}"])),  # With no length declared.
        client.post("/api/labels.csv", content=b"a" * (MOST_TABLE_BYTES + 1)),
    ):
        assert reply.status_code == 413 and "larger than the limit of" in reply.json()["error"]
    assert client.get("/api/language", params={"language": "a" * 5000}).status_code == 414
    for body, cause in (
        (b'{"turn": 0, "words": ["%s"]}' % (b"a" * 201), "limit of 200"),
        (b'{"turn": 0, "words": ["a b c d e f g"]}', "at most 6 words"),
        (b'{"turn": 0, "words": ["?"]}', "needs a word"),
        (b'{"turn": 0, "words": ["a\\u0000"]}', "not text"),
        (b'{"turn": 0, "words": ["a\\ud800"]}', "not text"),
        (b'{"turn": 99, "words": ["a"]}', "no clip number 99"),
        (b'{"words": ["a"]}', "Turn: Field required"),
        (b"{", "JSON"),
    ):
        reply = client.post(answer, content=body, headers={"content-type": "application/json"})
        assert reply.status_code == 400 and cause in reply.json()["error"]
    assert not bench.labels.responses(language="zuna")


def test_no_acknowledged_label_is_lost_by_twenty_speakers_or_a_killed_server(serve, bench):
    keys = {f"s{n}": enrolled(bench, "zuna", f"s{n}").key for n in range(20)}
    (server, url), acknowledged, enough = serve(bench.folder), set(), Event()

    def speak(name):
        for turn in range(40):
            try:
                reply = client.post(f"/speak/{keys[name]}/answer", json={"turn": turn, "words": [f"w{turn}"]})
            except httpx2.TransportError:
                return
            assert reply.is_success
            acknowledged.add((f"sc{turn:06}", name, f"w{turn}"))
            if len(acknowledged) >= 150:
                enough.set()

    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as client, ThreadPoolExecutor(20) as pool:
        spoken = pool.map(speak, keys)
        assert enough.wait(60)
        server.kill()
        list(spoken)
    assert 150 <= len(acknowledged) < 800
    assert acknowledged <= set(bench.labels.said("zuna"))


def test_ctrl_c_stops_the_server_quietly(serve, tmp_path):
    server, url = serve(tmp_path / "new")
    assert url.startswith("http://127.0.0.1:")
    assert httpx2.get(f"{url}api/set", trust_env=False).json()["scenarios"] == 0
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    assert not list((tmp_path / "new").iterdir())


def test_serving_is_refused_with_a_reason(tmp_path, monkeypatch):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(verbarm.InputError, match="not a scenario set"):
        verbarm.serve(tmp_path, port=0)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(verbarm.InputError, match="--port"):
        verbarm.serve(tmp_path / "new", port=taken.getsockname()[1])
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(verbarm.InputError, match=r"pip install .*\[workbench\]"):
        verbarm.serve(tmp_path / "new")
