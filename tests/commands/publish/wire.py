"""Watches and breaks a client's HTTP requests."""

import io
from urllib.parse import unquote, urlsplit

from botocore.awsrequest import AWSResponse
from urllib3 import HTTPResponse


def intercept(publisher, react):
    """`react(operation, path)` runs before each request. If it returns an answer, the request is not sent."""

    def before_send(request, event_name, **_):
        key = unquote(urlsplit(request.url).path).split("/", 2)[2:]
        return react(event_name.rpartition(".")[2], "".join(key).removeprefix(publisher.folder.address.prefix))

    publisher.folder.client.meta.events.register("before-send.s3", before_send)
    return publisher


def writes_of(publisher):
    """A list that fills with the operation and path of every request that changes something."""
    writes = []
    intercept(publisher, lambda name, path: writes.append((name, path)) if name.startswith(("Put", "Del")) else None)
    return writes


def answer(status, body):
    return AWSResponse("", status, {}, HTTPResponse(io.BytesIO(body.encode()), preload_content=False))


def refusal(status=500, code="InternalError"):
    return answer(status, f"<Error><Code>{code}</Code><Message>Injected</Message></Error>")


def failing(publisher, operation, path=None, status=500, code="InternalError"):
    return intercept(
        publisher, lambda name, at: refusal(status, code) if name == operation and path in (None, at) else None
    )
