import threading
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest
import requests
from werkzeug.serving import make_server

from catalog.commands.publish.function import handler
from catalog.commands.publish.parameters import secrets_to_store, store_secrets
from catalog.commands.publish.server import ServerOptions, define_server
from catalog.support import aws
from tests.commands.publish.function.bridge import body_of, make_event

USERS = {
    "ana": {"email": "Ana@Example.com", "email_verified": True},
    "eve": {"email": "eve@other.example", "email_verified": True},
    "unproven": {"email": "boss@example.com", "email_verified": False},
}


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict
    body: bytes
    cookies: list


class Reader:
    """Calls the handler in this process, and keeps cookies as a browser does."""

    def __init__(self):
        self.cookies = {}

    def ask(self, target, method="GET", form=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if self.cookies:
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        result = handler.handler(make_event(method, target, headers, urlencode(form or {}).encode()), None)
        for cookie in result["cookies"]:
            name, _, value = cookie.partition(";")[0].partition("=")
            self.cookies[name] = value
        self.cookies = {name: value for name, value in self.cookies.items() if value}
        return Answer(result["statusCode"], result["headers"], body_of(result), result["cookies"])


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def configure(bucket, monkeypatch):
    """Store the secrets and set the environment of a function that serves `docs`, as a deployment does."""
    monkeypatch.setenv("CATALOG_PASSWORD", "contraseña compartida")
    monkeypatch.setenv("CATALOG_OIDC_CLIENT_SECRET", "the-client-secret")

    def apply(**options):
        server = define_server(bucket.name, aws.S3Address(bucket.name, "docs"), ServerOptions(**options))
        store_secrets(secrets_to_store(server.config))
        for name, value in server.config.to_environment().items():
            monkeypatch.setenv(name, value)
        handler.running_server.cache_clear()
        return server

    return apply


@pytest.fixture
def published(site, publisher_for):
    publisher_for().sync(site)


@pytest.fixture(scope="module")
def issuer():
    import oidc_provider_mock

    server = make_server("127.0.0.1", 0, oidc_provider_mock.app(require_nonce=True), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    with requests.Session() as session:
        session.trust_env = False
        for name, claims in USERS.items():
            session.put(f"{url}/users/{name}", json=claims).raise_for_status()
    yield url
    server.shutdown()
