"""What only an owner may do: start a run, and answer a pause, a signal or a suggestion."""

from typing import Literal

from pydantic import TypeAdapter

from domain.errors import InputError, StaleError
from domain.run import Answer, Request
from features.chat.messages import Choice, Place
from features.inquiries import arcs
from features.upkeep import reviews
from features.upkeep.discretion import conceal_signal
from features.upkeep.signals import Signal, list_signals
from service.runs.view import Run
from service.services import Services
from service.store.memos import Memos

_REPLIES = {
    "answer": "Reply to this message with your answer.",
    "modify": "Reply to this message with what should change.",
    "more": "Reply to this message with what is missing.",
    "submit": "Reply to this message with the draft.",
}
_ON_SIGNALS = {"review": ["still_valid", "update", "outdated"], "challenged": ["refuted", "keep_active"]}
_ON_SIGNALS["review_date"] = _ON_SIGNALS["review"]
_ON_SIGNALS |= {"outdated": ["update"], "new_document": ["update", "still_valid"]}


def start(services: Services, note: str, key: str, owner: str, place: Place) -> Run:
    """Start a run from chat, whose plan waits for approval, and follow it. The same key gives the same run."""
    known = services.store.find_by_key(key)
    run = services.runs.get(known.id) if known else services.runs.start(Request(note=note, started_by="chat"), key)
    follow(services, run, owner, place)
    return run


def follow(services: Services, run: Run, owner: str, place: Place | None = None) -> None:
    """Register the run so that its pauses and end go to the owner, and its public findings to a shared `place`."""
    memos = Memos(services.database, "chat.run")
    shared = {"place": place.id} if place and not place.direct else {}
    memos.put(run.id, (memos.get(run.id) or {}) | {"owner": owner} | shared)


def explain_reply(services: Services, run: Run) -> str:
    action = _find_reply_action(run)
    if action == "modify" and not services.runs.has_model(run):
        return "To change it, reply to this message with the questions that you want, one on each line."
    return _REPLIES.get(action, "")


def lacks_words(action: str, words: str) -> bool:
    return not words and action in _REPLIES and action != "more"


def build_signal_choice(signal: Signal) -> Choice | None:
    actions = ["resume", "cancel"] if signal.run else _ON_SIGNALS.get(signal.kind)
    return Choice(kind="signal", subject=signal.id, version=signal.occurrence, actions=actions) if actions else None


def decide(services: Services, token: str, choice: Choice, action: str, words: str, owner: str, place: Place) -> str:
    """Carry out an owner's decision, given as `action` or else in `words`, and return the outcome for the owner."""
    if choice.kind == "pause":
        return _answer_pause(services, choice, action, words, owner)
    if choice.kind == "signal":
        return _answer_signal(services, choice, action, owner)
    if choice.kind == "entry":
        return f"Added to {arcs.jot(services, choice.subject)}."
    run = start(services, choice.subject, f"chat {token}", owner, place)
    return f"Run {run.id[:8]} is {run.status}."


def _answer_pause(services: Services, choice: Choice, action: str, words: str, owner: str) -> str:
    run = services.runs.get(choice.subject)
    if not run.pause or run.pause.id != choice.version:
        raise StaleError("That has been answered already.")
    if not (action := action or _find_reply_action(run)):
        raise InputError(f"Press a button, or reply with just one of: {', '.join(choice.actions)}.")
    if lacks_words(action, words):
        return explain_reply(services, run)
    if action == "submit":
        answer = Answer(action=action, draft=words)
    elif action == "modify" and not services.runs.has_model(run):
        answer = Answer(action=action, plan={"questions": [line for line in words.splitlines() if line.strip()]})
    else:
        answer = Answer(action=action, feedback=words)
    follow(services, run, owner)
    services.runs.answer(run.id, answer, choice.version, by="chat")  # the post showed any script whole
    return f"Run {run.id[:8]} is answered: {action.replace('_', ' ')}."


def _find_reply_action(run: Run) -> str:
    """Return the action that a free-text reply to the run's pause stands for, or "". It never approves."""
    return next((action for action in _REPLIES if run.pause and action in run.pause.actions), "")


def _answer_signal(services: Services, choice: Choice, action: str, owner: str) -> str:
    current = (
        each for each in list_signals(services) if (each.id, each.occurrence) == (choice.subject, choice.version)
    )
    if not (signal := next(current, None)):
        raise StaleError("That has been dealt with, or has changed since.")
    if not action:
        raise InputError(f"Press a button, or reply with just one of: {', '.join(choice.actions)}.")
    if signal.run:
        run = (services.runs.resume if action == "resume" else services.runs.cancel)(signal.run)
        follow(services, run, owner)
        return f"Run {run.id[:8]} is {run.status}."
    is_private = conceal_signal(services, signal) != signal  # asked first, since a verdict may move the page
    if signal.kind == "challenged":
        status: Literal["refuted", "active"] = "refuted" if action == "refuted" else "active"
        item = arcs.conclude(services, signal.page or "", status)
        return f"{'It' if is_private else item.thesis.short} is {status}."
    standing = reviews.review(services, signal.page or "", TypeAdapter(reviews.Verdict).validate_python(action))
    if standing.run:
        follow(services, standing.run, owner)
    if is_private:
        return f"Done: {action.replace('_', ' ')}."
    return " ".join([standing.message, *standing.warnings])
