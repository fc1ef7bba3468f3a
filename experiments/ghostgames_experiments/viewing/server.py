"""The local page for playing. It answers only this machine's browser, and only our own page."""

import logging
import secrets
import socket
from collections.abc import Callable
from threading import Lock
from typing import Any

from flask import Flask, Response, abort, request
from flask.typing import ResponseReturnValue
from werkzeug.serving import BaseWSGIServer, make_server

from ghostgames_env import GameRecord, load
from ghostgames_env.render.scene import X_RAY
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.errors import GhostGamesError, InputError
from ghostgames_experiments.reporting.labels import short_labels
from ghostgames_experiments.reporting.pages import render_page
from ghostgames_experiments.viewing.replay_page import replay_page
from ghostgames_experiments.viewing.session import Session

HOST = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data:; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _refuse_other_sites() -> None:
    """A link may lead to the page, which changes nothing; all else must come from the page."""
    own = request.host_url.rstrip("/")
    is_foreign = request.headers.get("Origin", own) != own
    is_foreign |= request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    is_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    if is_foreign and not is_link:
        abort(403, "This game answers only its own page.")


def _json_body() -> Any:
    try:
        return request.get_json()
    except RecursionError:
        abort(400, "The request is nested too deeply.")


def make_app(session: Session, secret: str) -> Flask:
    """Every request must carry the secret, since anyone on the machine can reach the port."""
    app, lock = Flask(__name__, static_folder=None), Lock()
    # Another host's name that leads here is refused, against DNS rebinding.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=1000)
    app.before_request(_refuse_other_sites)

    @app.before_request
    def require_the_secret() -> None:
        if not secrets.compare_digest(request.args.get("key", "").encode(), secret.encode()):
            abort(403, "Open the address that `ghostgames play` printed. It is new at each start.")

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    def click(change: Callable[..., None], *keys: str) -> ResponseReturnValue:
        body = _json_body()
        with lock:
            try:
                change(*(body.get(key) if isinstance(body, dict) else None for key in keys))
            except GhostGamesError as error:
                return session.view() | {"refusal": str(error)}, 409
            return session.view()

    def finished() -> GameRecord:
        """The game that the request names, counted from 1, or else the latest."""
        records = {str(number): record for number, record in enumerate(session.finished, 1)}
        number = request.args.get("game", str(len(records)))
        return records.get(number) or abort(409, "The game is not over yet.")

    @app.get("/")
    def page() -> str:
        game, simulator = session.game, simulator_of(session.game)
        rules, labels = simulator.ruleset.text.rules(game.options), short_labels(session.names)
        plain = load(game.id, **simulator.ruleset.seats(game.players))
        usual = simulator.ruleset.text.rules(plain.options)
        return render_page(
            "play.html",
            game=game,
            rules=rules,
            house_rules=[rule for rule in rules[1:] if rule not in usual],
            legend=simulator.require_picture().legend,
            table={"key": secret, "seat": session.seat, "names": [*map(labels.get, session.names)]},
        )

    @app.get("/state")
    def state() -> ResponseReturnValue:
        with lock:
            return session.view()

    @app.post("/act")
    def act() -> ResponseReturnValue:
        return click(session.act, "turn", "action")

    @app.post("/again")
    def again() -> ResponseReturnValue:
        return click(session.play_again, "turn")

    @app.get("/replay")
    def replay() -> str:
        try:
            return replay_page(finished(), X_RAY, you=session.seat)
        except InputError as error:
            abort(409, str(error))

    @app.get("/record.json")
    def record() -> Response:
        saved_as = {"Content-Disposition": f"attachment; filename={session.game.name}-game.json"}
        return Response(finished().to_json(), mimetype="application/json", headers=saved_as)

    return app


def open_server(session: Session, port: int) -> tuple[BaseWSGIServer, str]:
    """Returns its address too. Port 0 is any free one."""
    secret = secrets.token_urlsafe(16)
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        # Bound here, since Werkzeug would end the process if the port is taken.
        with socket.create_server((HOST, port)) as listener:
            app, address = make_app(session, secret), f"{HOST}:{listener.getsockname()[1]}"
            server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
            return server, f"http://{address}/?key={secret}"
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({error.strerror}); give another"
        ) from error
