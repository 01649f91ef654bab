"""Sign-in through OpenID Connect: the authorization code flow, with PKCE."""

import hashlib
from dataclasses import replace
from secrets import token_urlsafe
from urllib.parse import urlencode

from catalog.commands.publish.function.config import CALLBACK_PATH, ServerConfig
from catalog.commands.publish.function.cookies import SESSION_COOKIE, SESSION_SECONDS, Signer, set_cookie, to_base64url
from catalog.commands.publish.function.identity import GOOGLE_ISSUER, TRUST_FLAG, RefusedError, admit, is_verified
from catalog.commands.publish.function.pages import START_PATH, forwarding_page, message_page
from catalog.commands.publish.function.provider import Provider
from catalog.commands.publish.function.web import Request, Response, local_address, redirect

FLOW_COOKIE = "__Host-catalog-flow-"
"""Followed by the flow's state, so that several tabs can sign in at once."""
FLOW_SECONDS = 15 * 60
MOST_FLOWS = 8
SIGNED_OUT_COOKIE = "__Host-catalog-out"
"""The provider still knows a reader who signed out here, and would let the next person at that browser straight in."""


class OidcSignIn:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        self._provider = Provider(config.issuer, config.client_id)

    def respond(self, request: Request, signer: Signer, client_secret: str) -> Response:
        if request.raw_path == START_PATH:
            return self._start(request, signer)
        if request.raw_path == CALLBACK_PATH:
            return self._finish(request, signer, client_secret)
        target = local_address(request.raw_path + request.query_suffix)
        return forwarding_page(
            f"{START_PATH}?{urlencode({'next': target})}", waits=SIGNED_OUT_COOKIE in request.cookies
        )

    def _start(self, request: Request, signer: Signer) -> Response:
        state, nonce, verifier = token_urlsafe(16), token_urlsafe(16), token_urlsafe(32)
        parameters = {
            "redirect_uri": self._callback(request),
            "state": state,
            "nonce": nonce,
            "code_challenge": to_base64url(hashlib.sha256(verifier.encode()).digest()),
            "code_challenge_method": "S256",
        }
        if SIGNED_OUT_COOKIE in request.cookies and self._config.issuer != GOOGLE_ISSUER:
            parameters["prompt"] = "login"
        elif "again" in request.query or SIGNED_OUT_COOKIE in request.cookies:
            prompts = self._provider.metadata.get("prompt_values_supported", [])
            can_choose = "select_account" in prompts or self._config.issuer == GOOGLE_ISSUER
            parameters["prompt"] = "select_account" if can_choose else "login"
        flow = {"nonce": nonce, "verifier": verifier, "next": local_address(request.query.get("next", "/"))}
        abandoned = [name for name in request.cookies if name.startswith(FLOW_COOKIE)][:-MOST_FLOWS]
        return redirect(
            self._provider.authorization_url(parameters),
            signer.issue(FLOW_COOKIE + state, flow, FLOW_SECONDS),
            *(set_cookie(name, "", 0) for name in abandoned),
        )

    def _finish(self, request: Request, signer: Signer, client_secret: str) -> Response:
        name = FLOW_COOKIE + request.query.get("state", "")
        flow = signer.read(request, name)
        is_signed_in = signer.read(request, SESSION_COOKIE) is not None
        if flow is None and is_signed_in:
            # Back led to the provider, which sent the reader here a second time.
            return redirect("/")
        if flow is None:
            return message_page(403, "Not signed in", "That sign-in has expired, or began elsewhere.", "/", "Try again")
        spent = set_cookie(name, "", 0)
        try:
            address = self._identify(request, flow, client_secret)
        except RefusedError as refusal:
            print(f"Refused a sign-in: {str(refusal)!r}{refusal.hint}")
            again = f"{START_PATH}?{urlencode({'next': flow['next'], 'again': '1'})}"
            title = "You are still signed in as before" if is_signed_in else "Not signed in"
            page = message_page(403, title, str(refusal), again, "Try again, or use another account")
            return replace(page, cookies=(spent,))
        session = signer.issue(SESSION_COOKIE, {"reader": address}, SESSION_SECONDS)
        return redirect(flow["next"], session, spent, set_cookie(SIGNED_OUT_COOKIE, "", 0))

    def _identify(self, request: Request, flow: dict[str, str], client_secret: str) -> str:
        if "code" not in request.query:
            raise RefusedError(f"The provider refused the sign-in ({request.query.get('error', 'no reason')[:60]}).")
        grant = {
            "code": request.query["code"],
            "redirect_uri": self._callback(request),
            "code_verifier": flow["verifier"],
        }
        claims = self._provider.redeem(grant, client_secret, flow["nonce"])
        allow, is_trusted = list(filter(None, self._config.allow.split(","))), bool(self._config.trust_email)
        address = admit(claims, self._provider.metadata["issuer"], allow, trust_email=is_trusted)
        on_trust = is_trusted and not is_verified(claims)
        print(f"Signed in {address!r}{f', unverified, because of {TRUST_FLAG}' if on_trust else ''}.")
        return address

    def _callback(self, request: Request) -> str:
        return (self._config.origin or f"https://{request.host}") + CALLBACK_PATH
