"""Who may ask what of the server: the checks that every request passes before anything reads it."""

import ipaddress
import json
import secrets
import socket
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verbarm.errors import InputError

LOOPBACK = ("localhost", "127.0.0.1", "::1")
OPEN_PATHS = ("/static/", "/speak/")  # The page's own code, and routes that check a speaker's key themselves.
TABLE_PATH = "/api/labels.csv"
MOST_BYTES = 100_000  # A study's texts are the longest thing that is typed.
MOST_TABLE_BYTES = 30_000_000
MOST_ADDRESS = 4000  # characters
SHORTEST_TOKEN = 16  # characters
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src 'self' blob:; object-src 'none';"
    " base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # Tomorrow this port may serve another set.
}


@dataclass(frozen=True)
class Access:
    """The names by which the server may be called, and the token that it asks for, if any."""

    hosts: Collection[str] = LOOPBACK
    token: str | None = None

    @classmethod
    def on(cls, host: str, token: str | None = None, names: Iterable[str] = ()) -> "Access":
        """The rules for listening on an address. Wherever others can reach it, there is always a token."""
        if token is not None and not (
            len(token) >= SHORTEST_TOKEN and token.isascii() and token.isprintable()
        ):
            raise InputError(f"A token has at least {SHORTEST_TOKEN} ASCII characters.")
        names = [name.casefold() for name in names]
        hosts = {*LOOPBACK, host.casefold(), *names}
        if is_loopback(host) and not names:
            return cls(hosts, token)
        machine = socket.gethostname().casefold()
        return cls(
            {*hosts, machine, f"{machine}.local", *own_addresses()}, token or secrets.token_urlsafe(24)
        )


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach the address."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.casefold() == "localhost"


def own_addresses() -> list[str]:
    """This machine's addresses other than loopback, IPv4 first."""
    import psutil

    found = [each for card in psutil.net_if_addrs().values() for each in card]
    usable = [each.address for each in found if each.family in (socket.AF_INET, socket.AF_INET6)]
    return sorted(
        (each for each in usable if "%" not in each and not is_loopback(each)), key=lambda a: ":" in a
    )


def refusal(status: int, reason: object) -> Response:
    """An error as the page expects it."""
    return Response(json.dumps({"error": str(reason)}), status, media_type="application/json")


class Guard:
    """Middleware that refuses foreign, unauthorised and oversized requests."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send) if scope["type"] == "lifespan" else None

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            checked = self._foreign(request) or self._unauthorised(request) or await self._body(request)
        except ClientDisconnect:
            return None
        if isinstance(checked, Response):
            return await checked(scope, receive, with_headers)
        waiting: list[Message] = [{"type": "http.request", "body": checked}]

        async def replayed() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self._app(scope, replayed, with_headers)

    def _foreign(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", "").casefold(), request.headers.get("origin")
        try:
            address = urlsplit(f"//{host}")
            ours = address.hostname in self._access.hosts and address.netloc == host and "@" not in host
        except ValueError:
            ours = False
        if not ours:
            return refusal(
                403, "The Host header names another machine. --allow-host adds a name for this one."
            )
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            request.headers.get("sec-fetch-dest") != "document"
        )
        if embedded or (
            origin is not None and origin.casefold() not in (f"http://{host}", f"https://{host}")
        ):
            return refusal(403, "The request came from another site's page.")
        if len(request.scope["path"]) + len(request.scope["query_string"]) > MOST_ADDRESS:
            return refusal(414, f"The address is past the limit of {MOST_ADDRESS:,} characters.")
        return None

    def _unauthorised(self, request: Request) -> Response | None:
        token, path = self._access.token, request.scope["path"]
        if token is None or path.startswith(OPEN_PATHS):
            return None

        def right(given: str) -> bool:
            return secrets.compare_digest(given.encode(errors="replace"), token.encode())

        cookie = f"verbarm-{(request.scope.get('server') or (None, 0))[1]}"  # Cookies ignore ports.
        if path == "/" and right(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)  # Which takes the token out of the address bar.
            response.set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if right(request.cookies.get(cookie, "")) or right(bearer):
            return None
        return refusal(401, "This needs the token. Open the address that `verbarm serve` printed.")

    async def _body(self, request: Request) -> Response | bytes:
        most = MOST_TABLE_BYTES if request.scope["path"] == TABLE_PATH else MOST_BYTES
        too_large = refusal(413, f"The request is larger than the limit of {most:,} bytes.")
        declared, body = request.headers.get("content-length", ""), bytearray()
        if declared.isdecimal() and float(declared) > most:
            return too_large
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                return too_large
        return bytes(body)
