"""What the bot posts of its own accord: runs and signals to the owners, and what is public to the channels."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from domain.errors import NotFoundError, VaultError
from domain.privacy import read_publish_mark
from features.chat import wording
from features.chat.decisions import build_signal_choice, explain_reply
from features.chat.messages import Choice, Place, Post
from features.chat.posts import Posts
from features.exports.public import public_claims, public_page
from features.upkeep.announcing import format_headline
from features.upkeep.discretion import conceal_signal
from features.upkeep.signals import Signal, list_signals
from service.inquiries.items import read_inventory
from service.runs.privacy import may_see_run
from service.runs.view import Run
from service.services import Services
from service.store.memos import Memos
from service.store.runs import FINISHED
from vault.changes.revisions import Revision, find_undone
from vault.privacy import is_private
from vault.storage.disk import read_text

_AT_ONCE = 5  # signals to one owner in one pass
_GRACE = timedelta(minutes=1)  # in which whoever started a run elsewhere may answer it there


def report_runs(services: Services) -> None:
    """Post the pauses, failures and results of the runs that were started or answered in chat."""
    memos, posts = Memos(services.database, "chat.run"), Posts(services)
    for run_id, memo in memos.all().items():
        if (run := services.runs.get(run_id)).active:
            continue
        if (owner := memo["owner"]) not in services.settings.chat_owners:
            memos.drop(run_id)
        elif run.pause:
            posts.post(_build_pause_post(services, run, owner))
        elif run.status in FINISHED:
            ending = wording.format_ending(run) if may_see_run(services, run, "chat") else _name_privately(run)
            posts.post(Post(key=f"end {run.id}", to=Place.of(owner), text=ending))
            if "place" in memo and (text := _describe_finding(services, run.id)):
                posts.post(Post(key=f"finding {run.id}", to=Place(id=memo["place"]), text=text))
            memos.drop(run_id)
        elif memo.get("failed") != (when := run.updated.timestamp()):
            for signal in (each for each in list_signals(services) if each.run == run.id):
                posts.post(_build_signal_post(services, signal, owner))
            memos.put(run_id, memo | {"failed": when})


def _name_privately(run: Run) -> str:
    return f"A private run is {run.status}. Its details stay on your machine: sourcebook show {run.id[:8]}"


def _build_pause_post(services: Services, run: Run, owner: str, occasion: str = "") -> Post:
    assert run.pause
    key = f"pause {run.id} {run.pause.id} {occasion}"
    if not may_see_run(services, run, "chat"):
        return Post(key=key, to=Place.of(owner), text=_name_privately(run))
    (text, verbatim), actions = wording.format_pause(run), run.pause.actions
    if "script" in run.pause.details and services.store.redact(verbatim) != verbatim:
        text += f"\nA key in the script is hidden here. To approve it, read it whole: sourcebook resume {run.id[:8]}"
        actions = [action for action in actions if action != "approve"]
    return Post(
        key=key,
        to=Place.of(owner),
        text=f"{text}\n\n{explain_reply(services, run)}".strip(),
        verbatim=verbatim,
        choice=Choice(kind="pause", subject=run.id, version=run.pause.id, actions=actions),
    )


def _build_signal_post(services: Services, signal: Signal, owner: str) -> Post:
    choice, signal = build_signal_choice(signal), conceal_signal(services, signal)
    text = "\n".join(filter(None, [format_headline(signal), signal.message, None if choice else signal.command]))
    return Post(key=f"signal {signal.id} {signal.occurrence}", to=Place.of(owner), text=text, choice=choice)


def send_signals_to_chat(services: Services) -> None:
    """Post the current signals to each owner. A signal goes out once, and again when it grows more severe."""
    posts, current = Posts(services), list_signals(services)
    for owner in services.settings.chat_owners:
        posted = 0
        for signal in current:
            if posted < _AT_ONCE and (post := _choose_post(services, signal, owner)):
                posted += posts.post(post)


def _choose_post(services: Services, signal: Signal, owner: str) -> Post | None:
    if signal.id == f"chat:{owner}":  # that they cannot be reached would be untrue by the time it reached them
        return None
    if not signal.run or not (run := services.runs.get(signal.run)).pause:
        return _build_signal_post(services, signal, owner)
    if signal.kind == "idle":
        return _build_pause_post(services, run, owner, signal.occurrence)
    is_for_another = run.pause.kind == "research" or datetime.now(UTC) - run.updated < _GRACE
    return None if is_for_another else _build_pause_post(services, run, owner)


def announce_in_chat(services: Services) -> None:
    """Post the vault's new findings and notebook entries to the channels. The first pass only notes the time."""
    memos, wanted = Memos(services.database, "chat.cursor"), services.settings.chat_posts
    if not {"findings", "notebook"}.intersection(wanted):
        memos.drop("announced")
        return
    if not (cursor := memos.get("announced")):
        memos.put("announced", {"time": datetime.now(UTC).timestamp()})
        return
    history = services.vault.history()
    if not (new := [each for each in reversed(history) if each.time.timestamp() > cursor["time"]]):
        return
    void = find_undone(history)
    published = [each.run for each in new if each.run and not each.undoes and each.id not in void]
    texts = {f"finding {run}": _describe_finding(services, run) for run in published if "findings" in wanted}
    texts[f"notebook {new[0].id}"] = _describe_notebook_news(services, new) if "notebook" in wanted else ""
    for channel in services.settings.chat_channels:
        for key in filter(texts.get, texts):
            Posts(services).post(Post(key=key, to=Place(id=channel), text=texts[key]))
    memos.put("announced", {"time": new[-1].time.timestamp()})


def _describe_finding(services: Services, run_id: str) -> str:
    """Return an announcement of the public statements that a run wrote, or "" if there are none."""
    with suppress(NotFoundError, VaultError):
        if not (receipt := services.vault.receipt(run_id)) or not receipt.page:
            return ""
        pages = services.vault.dossier(page := services.vault.page(receipt.page), with_retired=True)
        claims = [claim for each in pages if run_id in each.runs for claim in public_claims(services.vault, each)]
        if is_update := page.runs[:1] != [run_id]:
            found = {claim.id for claim in services.runs.get(run_id).claims}
            claims = [claim for claim in claims if claim.id in found]
        if claims:
            title = public_page(services.vault, page).title
            return f"{'Updated' if is_update else 'New'} in the wiki: {title}\n{wording.format_claims(claims)}"
    return ""


def _describe_notebook_news(services: Services, revisions: list[Revision]) -> str:
    """Return an announcement of the notebook entries among the revisions, or "" if there are none.

    Entries are the owner's own notes, so one is spelt out only for an inquiry's item that has `publish: true`.
    """
    if not any(each.kind == "notebook" for each in revisions):
        return ""
    paths = {item.id: item.path for item in read_inventory(services.vault).items}
    lines = []
    for revision in revisions:
        if revision.kind == "inquiry" and (path := paths.get(revision.subject or "")):
            is_wanted = read_publish_mark(read_text(services.vault.root / path) or "")
            if is_wanted and not is_private(services.vault, path):
                lines.append(revision.summary)
    return "\n".join(["New in the notebook:", *lines]) if lines else "The notebook has a new entry, which is private."
