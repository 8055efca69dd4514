"""RAG systems on loopback. Dify's and RAGFlow's replies follow their API references."""

import json
import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

KEY = "app-0123456789"


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: dict
    body: dict | None


@dataclass(frozen=True)
class Reply:
    body: object
    status: int = 200
    kind: str = "application/json"


@dataclass(frozen=True)
class Streamed:
    """Each of the `chunks` is sent by itself, and a number is a pause in seconds.

    A `broken` stream lacks the empty chunk that ends a reply.
    """

    chunks: Iterable[str | bytes | float]
    kind: str = "text/event-stream"
    broken: bool = False


def sse(*events):
    return [f"data: {json.dumps(event, ensure_ascii=False)}\n\n" for event in events]


class Server(ThreadingHTTPServer):
    """`script` takes a `Request`, and returns a `Streamed`, a `Reply` or the JSON of one."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_form = "urlencoded" in self.headers.get("Content-Type", "")
        body = dict(parse_qsl(sent.decode())) if is_form else json.loads(sent or "null")
        request = Request(self.command, self.path, dict(self.headers), body)
        self.server.requests.append(request)
        reply = self.server.script(request)
        if isinstance(reply, Streamed):
            with suppress(ConnectionError):
                self._stream(reply)
            return
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):  # A client that timed out has gone.
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.kind)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST

    def _stream(self, reply):
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {reply.kind}\r\nConnection: close\r\n"
        self.wfile.write(f"{head}Transfer-Encoding: chunked\r\n\r\n".encode())
        for chunk in reply.chunks:
            if isinstance(chunk, float):
                time.sleep(chunk)
            elif data := chunk.encode() if isinstance(chunk, str) else chunk:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        if not reply.broken:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


def _has_key(request):
    return request.headers.get("Authorization") == f"Bearer {KEY}"


def dify_error(status, code, message):
    return Reply({"code": code, "message": message, "status": status}, status)


def dify(*events, cites=True):
    """An app that streams these events, between the keep-alive pings that Dify sends."""

    def script(request):
        if request.path.startswith("/v1/parameters"):
            return {"retriever_resource": {"enabled": cites}}
        if request.path != "/v1/chat-messages":
            return dify_error(404, "not_found", "The requested URL was not found on the server.")
        if not _has_key(request):
            return dify_error(401, "unauthorized", "Access token is invalid")
        if not {"query", "inputs", "user"} <= request.body.keys():
            return dify_error(400, "invalid_param", "Missing required parameter in the JSON body")
        if request.body.get("response_mode") != "streaming":
            return dify_error(400, "invalid_param", "Agent Chat App does not support blocking mode")
        named = {"conversation_id": request.body.get("conversation_id") or uuid.uuid4().hex}
        lines = (f"event: ping\n\ndata: {json.dumps(named | event)}\n\n" for event in events)
        return Reply("".join(lines), kind="text/event-stream; charset=utf-8")

    return script


def ragflow(answer, reference, *, missing=None):
    """With `missing`, an older server that gives that reply on the newer path."""
    path = "/api/v1/chats/c1/completions" if missing else "/api/v1/chat/completions"

    def script(request):
        opens = request.path.endswith("/sessions")
        if request.path != path and not opens:
            return missing
        if not _has_key(request):
            message = "Authentication error: API key is invalid!"
            return {"code": 109, "data": False, "message": message}
        if "/c1/" not in request.path and request.body.get("chat_id") != "c1":
            if missing:
                return {"code": 102, "message": "You don't own the chat"}
            return {"code": 109, "data": False, "message": "No authorization."}
        if opens:
            return {"code": 0, "data": {"id": uuid.uuid4().hex, "name": request.body["name"]}}
        assert request.body["stream"] is False
        data = {"answer": answer, "reference": reference, "id": "m1"}
        if "session_id" not in request.body:
            data |= {"answer": "What would you like to know?", "reference": {}}
        return {"code": 0, "data": data}

    return script
