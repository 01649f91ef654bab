"""Signed, expiring cookies."""

import base64
import hmac
import json
import time
from dataclasses import dataclass

from catalog.commands.publish.function.web import Request

SESSION_COOKIE = "__Host-catalog"
SESSION_SECONDS = 12 * 3600


def to_base64url(content: bytes) -> str:
    return base64.urlsafe_b64encode(content).decode().rstrip("=")


def from_base64url(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


def set_cookie(name: str, value: str, seconds: int) -> str:
    return f"{name}={value}; Max-Age={seconds}; Path=/; Secure; HttpOnly; SameSite=Lax"


@dataclass(frozen=True, repr=False)
class Signer:
    key: bytes

    def issue(self, name: str, content: dict[str, str], seconds: int) -> str:
        payload = to_base64url(json.dumps([int(time.time()) + seconds, content]).encode())
        return set_cookie(name, f"{payload}.{self._signature(name, payload)}", seconds)

    def read(self, request: Request, name: str) -> dict[str, str] | None:
        payload, _, signature = request.cookies.get(name, "").partition(".")
        if not (payload + signature).isascii() or not hmac.compare_digest(signature, self._signature(name, payload)):
            return None
        expires, content = json.loads(from_base64url(payload))
        return dict(content) if time.time() < expires else None

    def _signature(self, name: str, payload: str) -> str:
        # With the name signed too, the cookie that anyone gets by starting to sign in cannot pass for a session.
        return to_base64url(hmac.digest(self.key, f"{name}={payload}".encode(), "sha256"))
