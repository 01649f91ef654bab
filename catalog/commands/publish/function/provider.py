"""The calls to an OpenID Connect provider."""

import base64
import json
import urllib.error
import urllib.request
from functools import cached_property
from typing import Any
from urllib.parse import quote_plus, urlencode, urlsplit

from catalog.commands.publish.function.cookies import from_base64url
from catalog.commands.publish.function.identity import Claims, RefusedError, check_token, entra_tenant
from catalog.commands.publish.function.web import UnavailableError


def is_secure_url(url: str) -> bool:
    parts = urlsplit(url)
    is_loopback = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost")
    return is_loopback or (parts.scheme == "https" and bool(parts.hostname))


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """Refuses redirects. A redirect would carry the client's secret to another host."""

    def redirect_request(self, *details: Any, **named: Any) -> None:
        return None


def call_provider(url: str, headers: dict[str, str], form: dict[str, str] | None = None) -> dict[str, Any]:
    if not is_secure_url(url):
        raise UnavailableError(f"The provider's address {url} is not https.")
    request = urllib.request.Request(url, urlencode(form).encode() if form else None, headers)
    request.add_header("Accept", "application/json")
    # Cloudflare, which is in front of many providers, refuses urllib's own name.
    request.add_header("User-Agent", "dbt-catalog-site")
    try:
        with urllib.request.build_opener(NoRedirects).open(request, timeout=8) as response:
            return dict(json.load(response))
    except urllib.error.HTTPError as error:
        with error:
            answer = error.read(2000)
        if b"invalid_grant" in answer:
            raise RefusedError("That sign-in was already used, or has expired.") from None
        hint = " Check the client's id and secret." if b"invalid_client" in answer else ""
        raise UnavailableError(f"{url} answered {error.code}.{hint}") from None
    except (OSError, ValueError) as error:
        raise UnavailableError(f"{url} gave no usable answer: {error}") from None


class Provider:
    def __init__(self, issuer: str, client_id: str) -> None:
        self._configured_issuer = issuer.rstrip("/")
        self._client_id = client_id

    @cached_property
    def metadata(self) -> dict[str, Any]:
        found = call_provider(f"{self._configured_issuer}/.well-known/openid-configuration", {})
        if str(found.get("issuer")).rstrip("/") != self._configured_issuer:
            raise UnavailableError(f"The provider calls itself {found.get('issuer')}. Give that as the issuer.")
        return found

    def authorization_url(self, parameters: dict[str, str]) -> str:
        endpoint = self.metadata["authorization_endpoint"]
        fixed = {"client_id": self._client_id, "response_type": "code", "scope": "openid email profile"}
        return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(fixed | parameters)}"

    def redeem(self, grant: dict[str, str], client_secret: str, nonce: str) -> Claims:
        """Trade a code for the checked claims of the reader who was given it."""
        form, headers = {"grant_type": "authorization_code", **grant}, {}
        if "client_secret_basic" in self.metadata.get("token_endpoint_auth_methods_supported", ["client_secret_basic"]):
            credentials = f"{quote_plus(self._client_id)}:{quote_plus(client_secret)}"
            headers["Authorization"] = f"Basic {base64.b64encode(credentials.encode()).decode()}"
        else:
            form |= {"client_id": self._client_id, "client_secret": client_secret}
        tokens = call_provider(self.metadata["token_endpoint"], headers, form)
        claims: Claims = json.loads(from_base64url(tokens["id_token"].split(".")[1]))
        check_token(claims, self.metadata["issuer"], self._client_id, nonce)
        # Okta, for one, keeps `email_verified` out of the ID token in this flow.
        endpoint = self.metadata.get("userinfo_endpoint")
        if "email_verified" not in claims and endpoint and entra_tenant(self._configured_issuer) is None:
            details = call_provider(endpoint, {"Authorization": f"Bearer {tokens['access_token']}"})
            if details.get("sub") == claims["sub"] and details.get("email"):
                claims |= {name: details.get(name) for name in ("email", "email_verified")}
        return claims
