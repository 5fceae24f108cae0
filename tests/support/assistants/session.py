"""Sets Sourcebook up in a real client, and takes a note through it: python -m … CLIENT LIBRARY RECORD

It runs only in a network namespace that has nothing but loopback. HOME is a throwaway folder, and the keys are dummies.
RECORD gets, as JSON, what the client sent its model and each tool's reply.
"""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.assistants.provider import Provider
from tests.support.service import NOTE, ROOT, SOURCEBOOK

PROMPT = f"Research this with Sourcebook: {NOTE}"


def research(replies):
    """What a model that follows the skill would call. Each reply is also kept in `replies`."""

    def call(tool, **arguments):
        replies.append(reply := (yield tool, arguments))
        return reply

    def read_json(reply):
        return json.JSONDecoder().raw_decode(reply[reply.index("{") :])[0]

    plan = {"questions": [NOTE]}
    started = read_json((yield from call("start_research", note=NOTE, researcher="agent", plan=plan)))
    yield from call("answer_pause", run_id=started["id"], pause_id=started["pause"]["id"], action="approve")
    found = yield from call("search_sources", run_id=started["id"], queries=["stoneware temperature"])
    ref, sentence = re.search(r"(\[\^\S+\]) (Stoneware is fired.*?Celsius\.)", found).groups()
    yield from call("submit_draft", run_id=started["id"], draft=sentence + ref)
    yield from call("read_sheet", run_id=started["id"])
    yield from call("submit_draft", run_id=started["id"], draft=sentence + ref, reader="self")


def run(*command, **variables):
    done = subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stdout.decode()}")
    return done.stdout


def drive_claude_code(script):
    provider = Provider(script)
    # A hook stands in for the user, who would confirm the plan in a form.
    confirmed = {"hookEventName": "Elicitation", "action": "accept", "content": {"action": "approve"}}
    hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': confirmed})}'"}
    settings = {"permissions": {"allow": ["mcp__sourcebook"]}, "hooks": {"Elicitation": [{"hooks": [hook]}]}}
    run(
        *("claude", "--print", PROMPT, "--permission-mode", "default", "--settings", json.dumps(settings)),
        ANTHROPIC_BASE_URL=provider.url,
        ANTHROPIC_API_KEY="dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    return provider.requests


def drive_codex(script):
    """This plays the user, through the protocol by which Codex's own interfaces work it."""
    provider = Provider(script)
    options = [
        "model='scripted'",
        "model_provider='scripted'",
        f"model_providers.scripted={{name='scripted', base_url='{provider.url}/v1', env_key='DUMMY_KEY'}}",
        f"mcp_servers.sourcebook.env.PYTHONPATH='{ROOT}'",
        *("cli_auth_credentials_store='file'", "mcp_oauth_credentials_store='file'"),  # and not the desktop's keyring
        *("analytics.enabled=false", "check_for_update_on_startup=false", "features.plugins=false"),
    ]
    command, pipe = ["codex", "app-server", *(f"--config={each}" for each in options)], subprocess.PIPE
    with subprocess.Popen(
        command, env=os.environ | {"DUMMY_KEY": "dummy"}, stdin=pipe, stdout=pipe, text=True
    ) as codex:

        def send(**message):
            print(json.dumps(message), file=codex.stdin, flush=True)

        send(id="hello", method="initialize", params={"clientInfo": {"name": "test", "version": "1"}})
        for message in map(json.loads, codex.stdout):
            assert "error" not in message, message
            if message.get("id") == "hello":
                send(method="initialized")
                send(id="thread", method="thread/start", params={"approvalPolicy": "on-request"})
            elif message.get("id") == "thread":
                turn = {"threadId": message["result"]["thread"]["id"], "input": [{"type": "text", "text": PROMPT}]}
                send(id="turn", method="turn/start", params=turn)
            elif message.get("method") == "mcpServer/elicitation/request":
                print(message["params"]["message"])
                is_ours = "action" in message["params"]["requestedSchema"]["properties"]  # else, leave to use a tool
                send(id=message["id"], result={"action": "accept", "content": {"action": "approve"} if is_ours else {}})
            elif message.get("method") == "turn/completed":
                break
        codex.terminate()
    return provider.requests


def drive_inspector(script):
    """It has no model, and starts a new server for each call. It reads the entry that was written for Cursor."""
    entry = json.loads((Path.home() / ".cursor/mcp.json").read_text())["mcpServers"]["sourcebook"]
    server, reply = ["mcp-inspector-cli", "--cli", entry["command"], *entry["args"], "--method"], None
    with suppress(StopIteration):
        while True:
            tool, arguments = script.send(reply)
            pairs = [
                f"{name}={each if isinstance(each, str) else json.dumps(each)}" for name, each in arguments.items()
            ]
            result = json.loads(run(*server, "tools/call", "--tool-name", tool, "--tool-arg", *pairs, **entry["env"]))
            reply = result["content"][0]["text"]
    return [json.loads(run(*server, "tools/list", **entry["env"]))]


DRIVERS = {
    "claude-code": ("claude-code", drive_claude_code),
    "codex": ("codex", drive_codex),
    "inspector": ("cursor", drive_inspector),
}


def main(client, library, record):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("A real client is started only where loopback is the one network.")
    run("ip", "link", "set", "lo", "up")
    set_up_as, drive = DRIVERS[client]
    run(*SOURCEBOOK, "setup", set_up_as, "--source", library, "--install")
    replies = []
    try:
        requests = drive(research(replies))
    finally:
        print(*replies, sep="\n\n")
    Path(record).write_text(json.dumps({"requests": requests, "replies": replies}))


if __name__ == "__main__":
    main(*sys.argv[1:])
