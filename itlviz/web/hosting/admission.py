"""Puts the requests that compute in the queue for turns."""

from flask import Flask, Response, jsonify, request

from itlviz.web.turns import Busy, Turns

RETRY_SECONDS = 1


def admit_in_turn(server: Flask, turns: Turns) -> None:
    @server.before_request
    def enter() -> None:
        # Only the player's own requests can try again. Dash's callbacks and the audio element must wait.
        is_api, is_post = request.path.startswith("/api/"), request.method == "POST"
        if is_api or is_post:
            turns.enter(may_refuse=is_api and is_post)

    @server.after_request
    def leave(response: Response) -> Response:
        turns.leave()
        return response

    server.teardown_request(lambda _: turns.leave())

    @server.errorhandler(Busy)
    def busy(error: Busy) -> tuple[Response, int, dict[str, str]]:
        return jsonify(message=str(error), setting=None), 503, {"Retry-After": str(RETRY_SECONDS)}
