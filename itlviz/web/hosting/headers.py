"""Security headers, and how long a browser may keep what it fetched."""

from dash import Dash
from flask import Response, request

from itlviz.web.config import Config

YEAR_SECONDS = 365 * 24 * 3600


def send_headers(app: Dash, config: Config) -> None:
    """Call it once every callback is defined: the policy names Dash's inline scripts by their hashes."""
    policy = {
        "default-src": "'self'",
        "script-src": " ".join(["'self'", *app.csp_hashes()]),
        # Dash, Plotly and MathJax all write styles into the page.
        "style-src": "'self' 'unsafe-inline'",
        **dict.fromkeys(("img-src", "media-src", "font-src", "connect-src"), "'self' data: blob:"),
        "worker-src": "'self' blob:",
        "object-src": "'none'",
        "base-uri": "'none'",
        "form-action": "'self'",
        # Left out, it lets any course page embed the app, even slides opened from a file.
        "frame-ancestors": config.frame_ancestors,
    }
    headers = {
        "Content-Security-Policy": "; ".join(f"{name} {value}" for name, value in policy.items() if value),
        "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }

    @app.server.after_request
    def add(response: Response) -> Response:
        for name, value in headers.items():
            response.headers.setdefault(name, value)
        # Dash stamps the address of each asset that it links with the time of its last change.
        if request.path.startswith("/assets/") and "m" in request.args and response.status_code == 200:
            response.headers["Cache-Control"] = f"public, max-age={YEAR_SECONDS}, immutable"
        response.headers.setdefault("Cache-Control", "no-cache")
        return response
