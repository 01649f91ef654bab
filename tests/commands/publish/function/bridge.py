"""A function URL on loopback: HTTPS in front, and Lambda's Runtime API, which awslambdaric polls, behind."""

import base64
import json
import os
import queue
import subprocess
import sys
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import yaml
from werkzeug.serving import generate_adhoc_ssl_context

PAYLOAD_LIMIT = 6 * 1024 * 1024
ENVIRONMENT_LIMIT = 4096


def make_event(method, target, headers, body=b"", host="abc.lambda-url.us-east-1.on.aws", source_ip="192.0.2.1"):
    """Payload format 2.0."""
    path, _, query = target.partition("?")
    headers = {name.lower(): value for name, value in headers.items()}
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": headers,
        "requestContext": {
            "domainName": host,
            "http": {"method": method, "path": unquote(path), "sourceIp": source_ip},
        },
        "isBase64Encoded": bool(body),
        **({"cookies": headers["cookie"].split("; ")} if "cookie" in headers else {}),
        **({"body": base64.b64encode(body).decode()} if body else {}),
    }


def body_of(result):
    return base64.b64decode(result["body"]) if result["isBase64Encoded"] else result["body"].encode()


class Handler(BaseHTTPRequestHandler):
    def content(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def reply(self, status, headers=(), body=b""):
        self.send_response(status)
        for name, value in [*headers, ("content-length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class RuntimeApi(Handler):
    def do_GET(self):
        event, self.server.waiting = self.server.invocations.get()
        headers = {
            "Lambda-Runtime-Aws-Request-Id": uuid.uuid4(),
            "Lambda-Runtime-Deadline-Ms": int(time.time() + 30) * 1000,
            "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:us-east-1:123456789012:function:docs",
            "Content-Type": "application/json",
        }
        with suppress(OSError):
            self.reply(200, headers.items(), json.dumps(event).encode())

    def do_POST(self):
        payload = self.content()
        is_sound = self.path.endswith("/response") and len(payload) <= PAYLOAD_LIMIT
        self.server.waiting.put(json.loads(payload) if is_sound else None)
        self.reply(202)


class FunctionUrl(Handler):
    def invoke(self):
        event = make_event(self.command, self.path, self.headers, self.content(), self.headers["host"])
        answer = queue.Queue()
        self.server.invocations.put((event, answer))
        result = answer.get(timeout=60)
        if result is None:
            return self.reply(502)
        headers = [(name, value) for name, value in result["headers"].items() if name != "content-length"]
        cookies = [("set-cookie", cookie) for cookie in result["cookies"]]
        return self.reply(result["statusCode"], headers + cookies, body_of(result))

    do_GET = do_HEAD = do_POST = invoke  # noqa: N815


@contextmanager
def listening(handler, invocations, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.invocations = invocations
        server.handle_error = lambda *_: None  # Browsers hang up on spare connections.
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running_function(template, folder, scheme="https"):
    """Run the template's own code and settings, and give the URL. What it logs goes to `folder/log`."""
    function = yaml.safe_load(template)["Resources"]["Function"]["Properties"]
    variables = function["Environment"]["Variables"]
    assert len(json.dumps(variables)) < ENVIRONMENT_LIMIT
    folder.mkdir()
    (folder / "index.py").write_text(function["Code"]["ZipFile"], encoding="utf-8")
    invocations = queue.Queue()
    with (
        listening(RuntimeApi, invocations) as runtime,
        listening(FunctionUrl, invocations, generate_adhoc_ssl_context() if scheme == "https" else None) as front,
        (folder / "log").open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-m", "awslambdaric", function["Handler"]],
            cwd=folder,
            env=os.environ | variables | {"AWS_LAMBDA_RUNTIME_API": runtime},
            stdout=log,
            stderr=log,
        ) as process,
    ):
        try:
            yield f"{scheme}://{front}/"
        finally:
            process.kill()
            invocations.put(({}, queue.Queue()))
