"""A loopback server that speaks the Ollama, OpenAI and Anthropic protocols, with a scripted model behind it."""

import json
import math
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prompts.catalogue import PROMPTS
from tests.support.minds import Honest

PROVIDERS = ("ollama", "openai", "anthropic")
KEY = "sk-test-0123456789"


@dataclass
class Raw:
    """The model's exact text, in place of a well-formed reply."""

    text: str
    cut_off: bool = False


@dataclass
class Http:
    """The server's exact response."""

    status: int
    body: str = '{"error": {"message": "refused"}}'
    headers: dict = field(default_factory=dict)


SILENCE, TRICKLE = object(), object()  # never answers; sends spaces for ever


@dataclass
class Call:
    body: dict
    headers: dict

    @property
    def system(self):
        return _text(self.body.get("system") or self.body["messages"][0]["content"])

    @property
    def data(self):
        return json.loads(_text(self.body["messages"][-1]["content"]))

    @property
    def prompt(self):
        """The prompt's name: by its instructions, or by the shape of its reply when they are overridden."""
        by_start = (name for name, prompt in PROMPTS.items() if self.system.startswith(prompt.system()[:60]))
        by_end = (name for name, prompt in PROMPTS.items() if prompt.system().splitlines()[-1] in self.system)
        return next(by_start, None) or next(by_end)

    @property
    def tokens(self):
        """Four characters to a token, with the schema, as hosted providers bill it."""
        schema = json.dumps(self.body.get("tools") or self.body.get("response_format") or "")
        return math.ceil((len(self.system) + len(_text(self.body["messages"][-1]["content"])) + len(schema)) / 4)


def _text(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


class LoopbackModel:
    """`mind` has a method for each prompt. Replies in `script` are given first, one for each call."""

    def __init__(self, mind=None, key=KEY):
        self.mind, self.key = mind or Honest(), key
        self.script, self.calls, self.installed = [], [], ["scripted:latest"]
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.owner = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def settings(self, provider="openai"):
        keys = {} if provider == "ollama" else {f"{provider}_api_key": KEY}
        return {"model": f"{provider}/scripted", "model_url": self.url, **keys}

    def asked(self, prompt):
        return [call for call in self.calls if call.prompt == prompt]

    def reply(self, call):
        self.calls.append(call)
        given = call.headers.get("x-api-key") or call.headers.get("authorization", "").removeprefix("Bearer ")
        if given not in (self.key, "none"):  # like the real ones, it echoes the key
            return Http(401, json.dumps({"error": {"message": f"Incorrect API key provided: {given}"}}))
        return self.script.pop(0) if self.script else getattr(self.mind, call.prompt)(call.data)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        listing = {"models": [{"name": name} for name in self.server.owner.installed]}
        self.send(Http(200, json.dumps(listing)) if self.path == "/api/tags" else Http(404))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not (wrap := {"/v1/chat/completions": _completion, "/v1/messages": _message}.get(self.path)):
            return self.send(Http(404))
        call = Call(body, {name.lower(): value for name, value in self.headers.items()})
        reply = self.server.owner.reply(call)
        if reply is SILENCE:
            return self.server.owner.closing.wait()
        if reply is TRICKLE:
            return self.trickle()
        return self.send(reply if isinstance(reply, Http) else Http(200, json.dumps(wrap(call, reply))))

    def send(self, response):
        self.send_response(response.status)
        for name, value in ({"content-type": "application/json"} | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body.encode())

    def trickle(self):
        self.send(Http(200, ""))
        try:
            while not self.server.owner.closing.wait(0.02):
                self.wfile.write(b" ")
        except ConnectionError:
            pass  # the client gave up, as it should

    def log_message(self, *_):
        pass


def _completion(call, reply):
    raw = reply if isinstance(reply, Raw) else Raw(json.dumps(reply))
    message = {"role": "assistant", "content": raw.text}
    used = len(raw.text) // 4 + 1
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": call.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if raw.cut_off else "stop"}],
        "usage": {"prompt_tokens": call.tokens, "completion_tokens": used, "total_tokens": call.tokens + used},
    }


def _message(call, reply):
    if isinstance(reply, Raw):
        block, stop = {"type": "text", "text": reply.text}, "max_tokens" if reply.cut_off else "end_turn"
    else:
        block = {"type": "tool_use", "id": "toolu_1", "name": call.body["tools"][0]["name"], "input": reply}
        stop = "tool_use"
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": call.body["model"],
        "content": [block],
        "stop_reason": stop,
        "usage": {"input_tokens": call.tokens, "output_tokens": len(json.dumps(block)) // 4},
    }
