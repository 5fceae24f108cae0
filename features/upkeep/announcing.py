"""When a signal goes out: once, again when it is overdue or has grown more severe, and never in quick succession."""

import time

from features.upkeep import notifications
from features.upkeep.discretion import conceal_signal
from features.upkeep.signals import Signal, list_signals
from service.services import Services
from service.store.memos import Memos
from tools.notify import defuse_text

_HEADLINES = {
    "review": "Review",
    "review_date": "Unclear review date",
    "outdated": "Outdated",
    "missing": "Source missing",
    "new_document": "New document",
    "escalation": "Off course",
    "challenged": "Challenged",
    "idle": "Idle",
    "waiting": "Waiting for you",
    "failed": "Failed",
}


def post_signals(services: Services) -> None:
    memos, now, quiet = Memos(services.database, "signal"), time.time(), services.settings.signal_repeat_hours * 3600
    # A channel's own failure would only pile up behind it.
    current = {signal.id: signal for signal in list_signals(services) if signal.kind != "notification"}
    sent = memos.all()
    for signal in current.values():
        memo = sent.get(signal.id)
        if memo and now - memo["sent"] < quiet:
            continue
        key = f"{signal.id} {signal.occurrence}"
        if not memo or memo["occurrence"] != signal.occurrence:
            notifications.post(services, key, _build_message(services, signal))
            memos.put(signal.id, {"occurrence": signal.occurrence, "raised": now, "sent": now, "reminded": False})
        elif signal.overdue and not memo["reminded"]:
            notifications.post(services, f"{key} overdue", _build_message(services, signal, "Overdue: "))
            memos.put(signal.id, memo | {"sent": now, "reminded": True})
    for name in sent.keys() - current.keys():
        if now - sent[name]["sent"] >= quiet:
            memos.drop(name)


def format_headline(signal: Signal) -> str:
    return f"{_HEADLINES.get(signal.kind, 'Problem')}: {signal.subject}"


def _build_message(services: Services, signal: Signal, lead: str = "") -> notifications.Message:
    signal, settings = conceal_signal(services, signal), services.settings
    lines = [
        defuse_text(signal.message),
        notifications.build_url(settings, signal.link),
        signal.command and f"Or: {signal.command}",
    ]
    urgency = " (urgent)" if signal.severity == "high" else ""
    return notifications.Message(
        lead + defuse_text(format_headline(signal), 120) + urgency, "\n".join(filter(None, lines))
    )
