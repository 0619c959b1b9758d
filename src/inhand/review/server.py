"""Serves the review page to this computer's user, and to no other page or person."""

import json
import secrets
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from pydantic import BaseModel, ValidationError

from inhand.core.errors import InhandError, InputError
from inhand.core.timeline import Change
from inhand.outputs.pages import render
from inhand.review.desk import Desk, OutOfDate
from inhand.review.film import Film

LOOPBACK = "127.0.0.1"
MOST_REQUEST_BYTES = 50_000_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data:; connect-src 'self'; frame-ancestors 'none'; form-action 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class _Request(BaseModel):
    revision: str
    change: Change | None


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, desk: Desk, port: int) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(f"port {port} cannot be used: {error.strerror}") from error
        self.desk, self.film, self.secret = desk, Film(), secrets.token_urlsafe(16)

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # the HTTP server's own would ask DNS for our name

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.server_address[1]}/{self.secret}/"


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        try:
            if (route := self._route()) is None:
                self._send(HTTPStatus.FORBIDDEN, {"error": "Use the address that inhand printed."})
            else:
                self._send(HTTPStatus.OK, self._answer(route))
        except OutOfDate as error:
            self._send(HTTPStatus.CONFLICT, {"error": str(error)})
        except ValidationError:
            self._send(HTTPStatus.BAD_REQUEST, {"error": "That is not a valid change."})
        except (InhandError, OSError) as error:
            self._send(HTTPStatus.BAD_REQUEST, {"error": str(error)})

    do_POST = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """Requests hold the secret, so none is logged."""

    def _route(self) -> list[str] | None:
        host = self.headers.get("Host", "")
        # Another site can point its own name at the loopback, so the name must be ours.
        ours = host.rsplit(":", 1)[0] in (LOOPBACK, "localhost")
        ours &= self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        secret, *route = self.path.removeprefix("/").split("/")
        known = secrets.compare_digest(secret.encode(), self.server.secret.encode())
        return route if ours and known else None

    def _answer(self, route: list[str]) -> object:
        desk, length = self.server.desk, self.headers.get("Content-Length", "")
        match self.command, *route:
            case "GET", "":
                return render("review.html", name=desk.analysis.name)
            case "GET", "state":
                return desk.state()
            case "GET", "second", second if second.isdecimal() and len(second) < 9:
                return self.server.film.second(desk.analysis, int(second))
            case "POST", "change" if length.isdecimal() and int(length) <= MOST_REQUEST_BYTES:
                request = _Request.model_validate_json(self.rfile.read(int(length)))
                return desk.change(request.revision, request.change)
        raise InputError("There is no such page.")

    def _send(self, status: HTTPStatus, content: object) -> None:
        kind = "text/html" if isinstance(content, str) else "application/json"
        body = (content if isinstance(content, str) else json.dumps(content)).encode(
            errors="replace"
        )
        described = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        with suppress(ConnectionError):  # the page has moved on
            self.send_response(status)
            for name, value in (HEADERS | described).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
