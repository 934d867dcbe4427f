"""The page and its two calls. Only this machine is served, and only a browser that was given the address."""

import logging
import secrets
import socket

from flask import Flask, Response, abort, jsonify, request
from werkzeug.serving import BaseWSGIServer, make_server

from ..errors import DiscsemiError
from ..views.templates import fill
from .session import OutdatedError, Session

HOST = "127.0.0.1"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page itself has the rest of its policy
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def make_app(session: Session, key: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=1 << 24)
    page = fill(__package__, ["editing.js", "drawing.js", "page.js"])

    @app.before_request
    def guard() -> None:
        has_key = secrets.compare_digest(request.path.split("/")[1].encode(), key.encode())
        if not has_key or request.headers.get("Origin") not in (None, f"http://{request.host}"):
            abort(403, "Open the address that `discsemi label` printed.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.get(f"/{key}/")
    def show() -> str:
        return page

    @app.get(f"/{key}/state")
    def state() -> Response:
        return jsonify(session.state())

    @app.post(f"/{key}/step")
    def step() -> Response:
        try:
            session.act(request.get_json())
        except DiscsemiError:
            raise
        except (LookupError, TypeError, ValueError):
            raise DiscsemiError("That is no step of the page.") from None
        return jsonify(session.state())

    @app.errorhandler(DiscsemiError)
    def refuse(error: DiscsemiError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 409 if isinstance(error, OutdatedError) else 400

    return app


def listen(session: Session, port: int) -> tuple[BaseWSGIServer, str]:
    """A server that is ready to run, and its address. Port 0 takes any free one."""
    key = secrets.token_urlsafe(24)
    logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # it would log each request, with the key
    try:
        with socket.create_server((HOST, port)) as listener:
            server = make_server(HOST, port, make_app(session, key), threaded=True, fd=listener.fileno())
    except OSError as error:
        raise DiscsemiError(f"Port {port} cannot be used ({error.strerror}). Choose another, or none.") from None
    return server, f"http://{HOST}:{server.socket.getsockname()[1]}/{key}/"
