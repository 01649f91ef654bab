import time

import pytest

from catalog.commands.publish.function.identity import GOOGLE_ISSUER, RefusedError, admit, check_token

TENANT = "11111111-2222-3333-4444-555555555555"
ENTRA = f"https://login.microsoftonline.com/{TENANT}/v2.0"
OKTA = "https://example.okta.com"
ALLOW = ["example.com", "kim@partner.example", "lee@gmail.com"]
GUEST = {"tid": TENANT, "idp": "https://sts.windows.net/another/"}


def verified(email, **claims):
    return {"email": email, "email_verified": True} | claims


@pytest.mark.parametrize(
    ("issuer", "claims", "address"),
    [
        (OKTA, verified("Ana@EXAMPLE.com"), "ana@example.com"),
        (OKTA, verified("kim@partner.example", email_verified="true"), "kim@partner.example"),
        (GOOGLE_ISSUER, verified("ana@example.com", hd="example.com"), "ana@example.com"),
        (GOOGLE_ISSUER, verified("lee@gmail.com"), "lee@gmail.com"),
        (ENTRA, {"tid": TENANT, "preferred_username": "Ana@example.com"}, "ana@example.com"),
        (ENTRA, GUEST | {"email": "kim@partner.example", "xms_edov": True}, "kim@partner.example"),
    ],
)
def test_admitted(issuer, claims, address):
    assert admit(claims, issuer, ALLOW) == address


@pytest.mark.parametrize(
    ("issuer", "claims"),
    [
        (OKTA, {"email": "ana@example.com"}),
        (OKTA, verified("ana@example.com", email_verified="false")),
        (OKTA, verified("ana@notexample.com")),
        (OKTA, verified("ana@example.com.other.example")),
        (OKTA, verified("ana@other.example@example.com")),
        (OKTA, verified("example.com")),
        (OKTA, verified("other@partner.example")),
        (OKTA, verified("\u212aim@partner.example")),
        (OKTA, verified("ana@other.example", hd="example.com")),
        (GOOGLE_ISSUER, verified("ana@example.com")),
        (GOOGLE_ISSUER, verified("kim@partner.example")),
        (GOOGLE_ISSUER, verified("ana@example.com", hd="other.example")),
        (GOOGLE_ISSUER, verified("other@gmail.com")),
        (ENTRA, {"tid": "another", "preferred_username": "ana@example.com"}),
        (ENTRA, verified("ana@example.com", tid=TENANT, preferred_username="eve@other.example")),
        (ENTRA, GUEST | {"email": "ana@example.com", "preferred_username": "ana@example.com"}),
    ],
)
def test_refused(issuer, claims):
    with pytest.raises(RefusedError):
        admit(claims, issuer, ALLOW)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"iss": "https://other.example"}, "issuer"),
        ({"aud": "another-app"}, "audience"),
        ({"aud": ["app", "another-app"]}, "audience"),
        ({"azp": "another-app"}, "audience"),
        ({"exp": 1}, "expiry"),
        ({"exp": None}, "expiry"),
        ({"nonce": None}, "nonce"),
    ],
)
def test_each_claim_of_the_token_is_checked(change, cause):
    sound = {"iss": OKTA, "aud": ["app"], "exp": time.time() + 60, "nonce": "n"}
    check_token(sound, OKTA, "app", "n")
    with pytest.raises(RefusedError, match=cause):
        check_token(sound | change, OKTA, "app", "n")
