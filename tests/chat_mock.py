"""A mock of an OpenAI-compatible server on this machine."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class ChatMock(ThreadingHTTPServer):
    """It answers each sentence from `answers`, or else with its draft. Each of `faults` takes over one request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.answers, self.faults, self.requests = {}, [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        task = json.loads(body["messages"][-1]["content"])
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body, task=task))
        with suppress(OSError):
            if self.server.faults:
                return self.server.faults.pop(0)(self)
            sentences, answers = task["sentences"].items(), self.server.answers
            self.reply(json.dumps({name: answers.get(given["english"], given["draft"]) for name, given in sentences}))

    def reply(self, content):
        self.send(200, json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}))

    def send(self, status, body="", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
