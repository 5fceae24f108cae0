"""A loopback server that speaks each provider's protocol, with a scripted model behind it."""

import json
import math
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from prompts.catalogue import PROMPTS
from tests.support.minds import Honest
from tests.support.protocols import Calls, Raw, Refusal, protocol_at, text_of  # noqa: F401 (scripts are written with these)

PROVIDERS = ("ollama", "openai", "anthropic")
ALL_PROVIDERS = (*PROVIDERS, "gemini", "bedrock")
KEY = "sk-test-0123456789"


@dataclass
class Http:
    """The server's exact response."""

    status: int
    body: str = '{"error": {"message": "refused"}}'
    headers: dict = field(default_factory=dict)


SILENCE, TRICKLE, HANG_UP = object(), object(), object()  # never answers; sends spaces for ever; closes the connection


@dataclass
class Call:
    body: dict
    headers: dict
    path: str
    number: int

    @property
    def turns(self):
        """The conversation as (role, text), with the roles system, user, assistant and tool."""
        system = [("system", text_of(self.body["system"]))] if self.body.get("system") else []
        return system + list(protocol_at(self.path).turns(self.body))

    @property
    def tools(self):
        return protocol_at(self.path).tools(self.body)

    @property
    def system(self):
        return self.turns[0][1]

    @property
    def data(self):
        return json.loads(self.turns[-1][1])

    @property
    def prompt(self):
        """A structured prompt's name, by its instructions or the shape of its reply. Anything else is "converse"."""
        by_start = (name for name, prompt in PROMPTS.items() if self.system.startswith(prompt.system()[:60]))
        by_end = (name for name, prompt in PROMPTS.items() if prompt.system().splitlines()[-1] in self.system)
        return next(by_start, None) or next(by_end, "converse")

    @property
    def tokens(self):
        """Four characters to a token, with the schemas, as hosted providers bill it."""
        schema = json.dumps(self.body.get("tools") or self.body.get("response_format") or "")
        return math.ceil((sum(len(text) for _, text in self.turns) + len(schema)) / 4)


def recorded_replies():
    """A capable language model's replies to the example note: its plan, two lookups, a draft, and a review.

    The draft cites passages by reference, so the recording must be made again if the example library changes.
    """
    replies = json.loads(Path(__file__).with_name("recorded.json").read_text(encoding="utf-8"))
    return [
        Calls([(call["name"], call["arguments"]) for call in reply["tool_calls"]])
        if "tool_calls" in reply
        else Raw(json.dumps(reply))
        for reply in replies
    ]


class LoopbackModel:
    """`mind` has a method for each prompt, and `converse`. Replies in `script` are given first, one for each call."""

    def __init__(self, mind=None, key=KEY):
        self.mind, self.key = mind or Honest(), key
        self.script, self.calls, self.installed = [], [], ["scripted:latest"]
        self.window, self.loaded = None, []  # as Ollama: the window that it gives, and the models in memory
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
        """Bedrock's SDK sends a key only over HTTPS, so it signs with the dummy credentials of conftest.py."""
        access = {"ollama": {}, "bedrock": {"bedrock_region": "eu-west-1"}}.get(provider, {f"{provider}_api_key": KEY})
        return {"model": f"{provider}/scripted", "model_url": self.url, **access}

    def asked(self, prompt):
        return [call for call in self.calls if call.prompt == prompt]

    def reply(self, call):
        self.calls.append(call)
        given = call.headers.get("x-api-key") or call.headers.get("authorization", "").removeprefix("Bearer ")
        if given not in (self.key, "none") and not given.startswith("AWS4-"):  # like the real ones, it echoes the key
            return Http(401, json.dumps({"error": {"message": f"Incorrect API key provided: {given}"}}))
        if self.script:
            return self.script.pop(0)
        return self.mind.converse(call) if call.prompt == "converse" else getattr(self.mind, call.prompt)(call.data)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/api/ps":
            owner = self.server.owner
            loaded = [{"name": f"{name}:latest", "context_length": owner.window} for name in owner.loaded]
            return self.send(Http(200, json.dumps({"models": loaded})))
        listing = {"models": [{"name": name} for name in self.server.owner.installed]}
        return self.send(Http(200, json.dumps(listing)) if self.path == "/api/tags" else Http(404))

    def do_POST(self):
        owner, body = self.server.owner, json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path == "/api/generate" and owner.window:
            owner.loaded = [body["model"]]
            return self.send(Http(200, '{"done": true}'))
        if not (protocol := protocol_at(self.path)):
            return self.send(Http(404))
        call = Call(body, {name.lower(): value for name, value in self.headers.items()}, self.path, len(owner.calls))
        reply = owner.reply(call)
        if reply is SILENCE:
            return owner.closing.wait()
        if reply is TRICKLE:
            return self.trickle()
        if reply is HANG_UP:
            return None
        return self.send(reply if isinstance(reply, Http) else Http(200, json.dumps(protocol.wrap(call, reply))))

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
