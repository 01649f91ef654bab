"""Posts to a Slack webhook, through the proxy and with the certificates that the environment names."""

import json
import time
from http import HTTPStatus
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

_LONGEST_PAUSE_SECONDS = 30


class _NoRedirects(HTTPRedirectHandler):
    """Following one would drop the message, and take the page that it leads to for a receipt."""

    def redirect_request(self, *_: object) -> None:
        return None


def post(url: str, text: str, timeout: float) -> int:
    """Gives the answer's status. Only a rate limit is tried again: after any other fault the text may be posted."""
    body = json.dumps({"text": text, "unfurl_links": False}).encode()
    request = Request(url, body, {"Content-Type": "application/json;charset=utf-8", "User-Agent": "dbt-catalog-site"})
    status, pause = _send(request, timeout)
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        time.sleep(min(int(pause), _LONGEST_PAUSE_SECONDS) if pause.isdecimal() else 1)
        status, _ = _send(request, timeout)
    return status


def _send(request: Request, timeout: float) -> tuple[int, str]:
    try:
        answer = build_opener(_NoRedirects).open(request, timeout=timeout)
    except HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.headers.get("Retry-After", "")
