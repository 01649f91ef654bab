"""Whether the claims of an ID token prove that its holder may read the site."""

import time
from typing import Any
from urllib.parse import urlsplit

GOOGLE_ISSUER = "https://accounts.google.com"
ENTRA_HOSTS = ("login.microsoftonline.com", "login.microsoftonline.us", "login.partner.microsoftonline.cn")
CLOCK_SKEW_SECONDS = 60
TRUST_FLAG = "--trust-unverified-email"

Claims = dict[str, Any]


class RefusedError(Exception):
    """A reader may not sign in. The message is shown to the reader, and logged."""

    hint = ""
    """For the log alone."""


class UnverifiedError(RefusedError):
    hint = f" Its email_verified is not true. If only administrators can set addresses there, deploy with {TRUST_FLAG}."


def entra_tenant(issuer: str) -> str | None:
    parts = urlsplit(issuer)
    return parts.path.strip("/").partition("/")[0].lower() if parts.hostname in ENTRA_HOSTS else None


def check_token(claims: Claims, issuer: str, client_id: str, nonce: str) -> None:
    """Checks the claims of an ID token.

    OpenID Connect Core 3.1.3.7. The token came straight from the provider over TLS, which proves its origin.
    """
    issuers = [issuer, "accounts.google.com"] if issuer == GOOGLE_ISSUER else [issuer]
    expires = claims.get("exp")
    checks = {
        "issuer": claims.get("iss") in issuers,
        "audience": claims.get("aud") in (client_id, [client_id]) and claims.get("azp", client_id) == client_id,
        "expiry": isinstance(expires, int | float) and time.time() < expires + CLOCK_SKEW_SECONDS,
        "nonce": claims.get("nonce") == nonce,
    }
    for name, holds in checks.items():
        if not holds:
            raise RefusedError(f"The provider's token has the wrong {name}.")


def admit(claims: Claims, issuer: str, allow: list[str], *, trust_email: bool = False) -> str:
    """Return the reader's address, if it or its domain is allowed."""
    address = proven_address(claims, issuer, trust_email=trust_email)
    domain = address.rpartition("@")[2]
    if issuer == GOOGLE_ISSUER:
        # Anyone can open a personal Google account under a work address. Only `hd` shows that the company runs it.
        if not claims.get("hd") and domain not in ("gmail.com", "googlemail.com"):
            raise RefusedError(f"{address} is a personal Google account, not one that its domain manages.")
        domain = str(claims.get("hd", "")).lower()
    if address not in allow and domain not in allow:
        raise RefusedError(f"{address} is not allowed to read this catalog.")
    return address


def is_verified(claims: Claims) -> bool:
    return claims.get("email_verified") in (True, "true")


def proven_address(claims: Claims, issuer: str, *, trust_email: bool) -> str:
    tenant = entra_tenant(issuer)
    if tenant is None:
        address = claims.get("email")
        if address and not (trust_email or is_verified(claims)):
            refusal = RefusedError if issuer == GOOGLE_ISSUER else UnverifiedError
            raise refusal("The provider did not confirm the email address of that account.")
    elif claims.get("tid") != tenant:
        raise RefusedError("That account belongs to another organization.")
    elif claims.get("idp", issuer) in (issuer, f"https://sts.windows.net/{tenant}/"):
        # A member's sign-in name is in a domain that the tenant has verified. Its `email` can be anything.
        address = claims.get("preferred_username")
    else:
        address = claims.get("email") if claims.get("xms_edov") in (True, "true", "1") else None
    # Some letters outside ASCII turn into ASCII in lower case.
    if not isinstance(address, str) or address.count("@") != 1 or not address.isascii():
        raise RefusedError("The provider did not confirm an email address for that account.")
    return address.lower()
