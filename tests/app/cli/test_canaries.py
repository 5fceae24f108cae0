"""Plants a distinct secret wherever users keep one, takes every way out, and looks for each in all that left."""

import asyncio
import json
import re
import zipfile

from mcp import Client

from features.chat.conversation import Conversation
from features.chat.messages import Message, Place
from features.chat.posts import Posts
from features.chat.reporting import announce_in_chat, send_signals_to_chat
from service.runs.advance import advance
from tests.support.mcp import create_server
from tests.support.model import KEY, LoopbackModel
from tests.support.service import NOTE, PAGES
from tests.support.upkeep import Webhook
from tests.support.web import LoopbackWeb

PRIVATE = "---\nprivate: true\n---\n"
SECRETS = {
    "a private note": "quokka",
    "its tag": "narwhal",
    "the page of a private note": "axolotl",
    "a private note in the inbox": "pangolin",
    "a comment in the note": "wombat",
    "a comment in a linked note": "tapir",
    "a private note among the sources": "okapi",
    "its file name": "capybara",
    "a comment in a source": "dugong",
    "a password in a source": "Zr7qLx29vTk",
    "a password export": "Mh4wPn83cYd",
    "an address's password": "Bq5nWe61sJu",
    "an address's token": "Tk9mXa47pLo",
    "a share link's key": "Vn3cRy82hGz6",
    "the model's key": KEY,
    "the notification's address": "s3cr3t-t0ken",
}
QUESTIONS = [NOTE, "What does the stoneware cost?", "How does moss take up water?", "Where is the stoneware kept?"]


def plant(vault, library, web):
    """Returns the note and the sources of an ordinary run."""
    (vault / "inbox").mkdir(parents=True)
    (vault / "Diary.md").write_text("---\ntags: [private, narwhal]\n---\nThe stoneware is kept at the quokka's.")
    (vault / "Studio.md").write_text("The stoneware is kept in the studio. %%It is kept from the *tapir*.%%")
    (library / "Capybara.md").write_text(f"{PRIVATE}Stoneware is fired in a kiln at the okapi temperature.")
    (library / "Costs.md").write_text(
        "The stoneware costs 12 euros. %%The\n*dugong* pays.%%\n\nStoneware kiln password: Zr7qLx29vTk"
    )
    (library / "Chrome Passwords.csv").write_text(
        "name,url,username,password\nstoneware,https://a.example,ada,Mh4wPn83cYd"
    )
    web.add_page("Cones", "A cone shows the temperature at which stoneware is fired in a kiln.", path="/s/Vn3cRy82hGz6")
    address = web.url.replace("//", "//ada:Bq5nWe61sJu@") + "/pages/stoneware?access_token=Tk9mXa47pLo"
    note = f"{NOTE} See [[Diary]], [[Studio]] and {web.url}/s/Vn3cRy82hGz6 %%Do not tell the wombat.%%"
    return note, [str(library), address, "searxng"]


def ask_as_assistant(services, note):
    """Every reply to an assistant that looks at all it can."""
    services.runs.on_queued = lambda run_id: advance(services, run_id)
    files = [path.relative_to(services.vault.root).as_posix() for path in services.vault.root.rglob("*.md")]
    start = {"note": note, "researcher": "agent", "auto_approve": True}

    async def session():
        async with Client(create_server(services)) as client:
            replies = [client.instructions]

            async def call(tool, **arguments):
                replies.append((await client.call_tool(tool, arguments)).model_dump_json())

            await call("start_research", **start)
            await call("list_runs")
            for run in services.runs.recent().runs:
                await call("read_run", run_id=run.id, wait_seconds=0)
            for file in files:
                await call("read_page", page=file)
                replies[-1] = replies[-1].replace(file, "")  # a refusal repeats the name that it was given
            await call("search_sources", queries=QUESTIONS)
            for question in QUESTIONS:
                await call("search", query=question)
                await call("ask", question=question)
                await call("recall", question=question)
            return replies

    return "\n".join(asyncio.run(session()))


def ask_in_chat(services):
    """Every post, to the channel and to the owner."""
    now = services.runs.recent().runs[0].updated
    for number, place in enumerate([Place(id="discord:501"), Place.of("discord:1")] * len(QUESTIONS)):
        sender = {"person": "discord:1", "name": "Ada", "channel": "discord:501", "channel_name": "#kiln"}
        message = Message(id=number, place=place, text=QUESTIONS[number // 2], time=now, mentions_us=True, **sender)
        Conversation(services).hear(message)
    announce_in_chat(services)
    send_signals_to_chat(services)
    posts = []
    while due := Posts(services).due("discord"):
        for post in due:
            posts.append(post.text + post.verbatim)
            Posts(services).sent(post, len(posts) + 100)
    return "\n".join(posts)


def read_files(files):
    texts = []
    for file in files:
        if file.suffix == ".docx":
            with zipfile.ZipFile(file) as archive:
                texts += [archive.read(name).decode(errors="replace") for name in archive.namelist()]
        else:
            texts.append(f"{file.name}\n{file.read_text()}")
    return "\n".join(texts)


def test_no_secret_leaves_by_any_way_out(sourcebook, open_services, library, web, tmp_path, monkeypatch):
    vault, left = tmp_path / "vault", {}
    note, sources = plant(vault, library, web)
    chat = {"chat_owners": "discord:1", "chat_channels": ["discord:501"], "chat_posts": ["findings"]}
    announce_in_chat(open_services(sources, **chat))

    def research(text, *arguments):
        (file := tmp_path / "note.md").write_text(text)
        run = json.loads(sourcebook("research", "--file", file, "--yes", "--json", *arguments)[1])
        return json.loads(sourcebook("answer", run["id"], "approve", "--json")[1]) if run["pause"] else run

    private_note = "---\nprivate: true\ntitle: Axolotl\ntags: [kiln]\n---\nHow does moss take up water?"
    private = vault / research(private_note, "--source", library)["page"]
    private.write_text(re.sub("next_review: .*", "next_review: 2020-01-01", private.read_text()))

    with LoopbackModel() as model, LoopbackWeb() as receiver:
        with monkeypatch.context() as patch:
            for name, value in model.settings().items():
                patch.setenv(name.upper() if name.endswith("api_key") else f"SOURCEBOOK_{name.upper()}", value)
            page = research(f"---\ntags: [kiln]\n---\n{note}", *(f"--source={source}" for source in sources))["page"]
        left["the model"] = json.dumps([call.turns for call in model.calls])

        (vault / "inbox/Idea.md").write_text(f"{PRIVATE}Could the pangolin afford a kiln?")
        hook = Webhook(receiver)
        settings = {"NOTIFY_URLS": hook.url, "INBOX_SETTLE_SECONDS": "0", "DIGEST_TIME": "00:00"}
        for name, value in settings.items():
            monkeypatch.setenv(f"SOURCEBOOK_{name}", value)
        sourcebook("upkeep")
        assert any(title.startswith("Digest") for title in hook.titles) and len(hook.alerts) == 2
        left["notifications"] = json.dumps(hook.received)

    sourcebook("publish", tmp_path / "site")
    left["the site"] = read_files((tmp_path / "site").iterdir())
    (tmp_path / "exports").mkdir()
    for ending in ("md", "html", "docx", "bib", "json"):
        assert sourcebook("export", page, "--public", "-o", tmp_path / f"exports/page.{ending}")[0] == 0
    left["public exports"] = read_files((tmp_path / "exports").iterdir())
    left["chat"] = ask_in_chat(open_services(sources, **chat))
    left["the assistant"] = ask_as_assistant(open_services(sources), note)
    left["search"] = "\n".join(web.queries)

    for way in left.keys() - {"notifications", "search"}:
        assert PAGES["Stoneware"][0][-25:-1] in left[way], f"{way} got nothing, so it proves nothing"
    assert all("kept in the studio" in left[way] for way in ("the model", "the assistant")) and left["search"]
    leaks = [
        (way, what) for way, text in left.items() for what, word in SECRETS.items() if word.lower() in text.lower()
    ]
    assert leaks == []
    stored = read_files([*vault.glob("wiki/**/*.md"), *vault.glob("raw/**/*.md"), *vault.glob("meta/**/*.json")])
    assert [what for what, word in SECRETS.items() if not word.isalpha() and word in stored] == []
