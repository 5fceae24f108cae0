"""A scripted model on loopback. It speaks Anthropic's Messages API to Claude Code and OpenAI's Responses to Codex."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "mcp__sourcebook"


class Provider(ThreadingHTTPServer):
    """`script` is a generator that yields a tool's name and arguments, and is sent the text of the tool's reply."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests, self._script = f"http://127.0.0.1:{self.server_port}", [], script
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def choose_call(self, reply):
        try:
            return self._script.send(reply)
        except StopIteration:
            return None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = {"/v1/messages": _answer_claude, "/v1/responses": _answer_codex}.get(self.path.partition("?")[0])
        if not answer:
            return self.send_error(404)
        self.server.requests.append(request)
        try:
            events = list(answer(request, self.server.choose_call, f"call_{len(self.server.requests)}"))
        except Exception:
            self.send_error(400)  # which a client does not try again
            raise
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events).encode())
        return None

    def log_message(self, *arguments):
        pass


def _join_text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _answer_claude(request, choose_call, call_id):
    parts = [part for message in request["messages"] for part in message["content"] if isinstance(part, dict)]
    replies = [_join_text(part["content"]) for part in parts if part["type"] == "tool_result"]
    if not request.get("tools"):  # an errand of the client's own, such as a title
        call = None
    elif not replies:  # Claude Code tells its model to look the tools up, which waits for their server
        call = "ToolSearch", {"query": f"select:{PREFIX}__start_research"}
    elif call := choose_call(replies[-1] if len(replies) > 1 else None):
        call = f"{PREFIX}__{call[0]}", call[1]
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": call_id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": call_id, "type": "message", "role": "assistant", "model": request["model"], "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _answer_codex(request, choose_call, call_id):
    replies = [_join_text(item["output"]) for item in request["input"] if item.get("type") == "function_call_output"]
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call := choose_call(replies[-1] if replies else None):
        item = {"type": "function_call", "call_id": call_id, "namespace": PREFIX, "name": call[0]}
        item["arguments"] = json.dumps(call[1])
    yield {"type": "response.created", "response": {"id": call_id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call_id}}
