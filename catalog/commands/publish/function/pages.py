"""The few pages that the function makes itself. They show nothing of the site."""

import base64
import hashlib
import html

from catalog.commands.publish.function.web import Response

START_PATH = "/_auth/start"
PAGE_STYLE = (
    ":root{color-scheme:light dark}"
    "body{font:16px/1.5 system-ui,sans-serif;max-width:22rem;margin:18vh auto;padding:0 1rem}"
    "h1{font-size:1.4rem}a{color:light-dark(#2456c9,#9db8ff)}"
    "input,button{font:inherit;box-sizing:border-box;width:100%;margin:.3rem 0 .8rem;padding:.5rem .7rem;"
    "border:1px solid #888;border-radius:6px}"
    "button{background:#2456c9;border-color:#2456c9;color:#fff;cursor:pointer}"
    "[role=alert]{color:light-dark(#b3261e,#ffb4ab)}"
)
# Only the browser knows the #column in a link, and a provider's sign-in form would drop it.
FORWARD_SCRIPT = (
    'const a=document.querySelector("a");a.href+=encodeURIComponent(location.hash);'
    'if(a.id==="now")location.replace(a.href)'
)


def csp_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def own_page(status: int, title: str, markup: str) -> Response:
    policy = (
        f"default-src 'none'; style-src {csp_hash(PAGE_STYLE)}; script-src {csp_hash(FORWARD_SCRIPT)}; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
    document = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1"><meta name="robots" content="noindex">'
        f"<title>{title}</title><style>{PAGE_STYLE}</style><main><h1>{title}</h1>{markup}</main></html>"
    )
    headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": policy}
    return Response(status, headers, document.encode())


def message_page(status: int, title: str, message: str, link: str = "", label: str = "") -> Response:
    anchor = f'<p><a href="{html.escape(link)}">{label}</a></p>' if link else ""
    return own_page(status, title, f"<p>{html.escape(message)}</p>{anchor}")


def password_page(problem: str = "", status: int = 401) -> Response:
    """Gives the page that asks for the password.

    The form has no action: it posts to the address that was asked for, which keeps its #column.
    """
    alert = f'<p role="alert">{problem}</p>' if problem else ""
    field = '<input type="password" name="password" autocomplete="current-password" required autofocus>'
    form = f'<form method="post"><label>Password{field}</label><button>Sign in</button></form>'
    return own_page(status, "Sign in to the data catalog", alert + form)


def forwarding_page(link: str, *, waits: bool) -> Response:
    """Gives the page that leads to the provider: at once, or when the reader clicks."""
    start = "<p>You have signed out.</p><p><a" if waits else '<p><a id="now"'
    markup = f'{start} href="{html.escape(link)}">Sign in</a></p><script>{FORWARD_SCRIPT}</script>'
    return own_page(401, "Sign in to the data catalog", markup)
