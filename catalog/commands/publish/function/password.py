"""Sign-in with one shared password."""

import hashlib
import hmac
import time
import unicodedata
from collections import Counter
from urllib.parse import parse_qsl

from catalog.commands.publish.function.cookies import SESSION_COOKIE, SESSION_SECONDS, Signer
from catalog.commands.publish.function.pages import password_page
from catalog.commands.publish.function.web import Request, Response, local_address, redirect

MOST_GUESSES = 20
GUESS_SECONDS = 60


class PasswordSignIn:
    """Slows guessing down. Each running copy of the function counts alone, since the role may write nowhere."""

    def __init__(self) -> None:
        self._wrong_guesses: Counter[str] = Counter()
        self._forget_at = 0.0

    def respond(self, request: Request, signer: Signer, password: str) -> Response:
        if request.method != "POST":
            return password_page()
        if time.monotonic() >= self._forget_at:
            self._wrong_guesses.clear()
            self._forget_at = time.monotonic() + GUESS_SECONDS
        if self._wrong_guesses[request.source_ip] >= MOST_GUESSES:
            return password_page("Too many wrong passwords. Try again in a minute.", 429)
        typed = dict(parse_qsl(request.body.decode(errors="replace"))).get("password", "")
        if not hmac.compare_digest(password_digest(typed), password_digest(password)):
            self._wrong_guesses[request.source_ip] += 1
            print(f"Refused a wrong password from {request.source_ip}.")
            return password_page("That password is not right.")
        session = signer.issue(SESSION_COOKIE, {}, SESSION_SECONDS)
        return redirect(local_address(request.raw_path + request.query_suffix), session)


def password_digest(password: str) -> bytes:
    """Hashes a password to one length for comparing, and alike however it was typed or pasted."""
    return hashlib.sha256(unicodedata.normalize("NFC", password.strip()).encode()).digest()
