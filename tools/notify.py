"""Notifications through Apprise. Its URLs hold passwords and tokens, so no message or log line repeats one."""

import logging
import re
import threading
from concurrent.futures import Future
from dataclasses import dataclass, field

from domain.addresses import hide_credentials
from domain.errors import OutageError
from domain.settings import Settings
from domain.text import digest, squeeze

_SECONDS = 30
_LOOKALIKES = str.maketrans({"@": "＠", "<": "‹", ">": "›", "[": "(", "]": ")", "`": "'"})


def defuse_text(text: str, limit: int = 300) -> str:
    """Return the text as one line in which a chat service finds no mention, link markup or address to preview."""
    line = (
        "".join(filter(str.isprintable, squeeze(hide_credentials(text)))).translate(_LOOKALIKES).replace("://", ": //")
    )
    return line if len(line) <= limit else line[: limit - 1] + "…"


@dataclass(frozen=True)
class Channel:
    number: int  # its place in the setting, which is how messages name it
    url: str = field(repr=False)

    @property
    def id(self) -> str:
        return digest(self.url, length=16)

    def send(self, title: str, body: str) -> None:
        """Send one notification to this channel. Raises `OutageError` unless the service accepts it."""
        import apprise

        for library in ("apprise", "urllib3"):  # their warnings can quote the URL
            logging.getLogger(library).propagate = False
        # Apprise's own time limit leaves a hung call in a shared pool, which fills up and stops the process
        # from ending.
        unlimited = apprise.AppriseAsset(service_timeout=0)
        if (service := apprise.Apprise.instantiate(self.url, unlimited)) is None:
            raise OutageError(f"URL {self.number} of SOURCEBOOK_NOTIFY_URLS is not one that Apprise knows. Correct it.")
        if service.overflow_mode == apprise.OverflowMode.UPSTREAM:  # a long message would be refused at every retry
            service.overflow_mode = apprise.OverflowMode.SPLIT
        name = f"URL {self.number} of SOURCEBOOK_NOTIFY_URLS ({service.service_name})"
        sent: Future[apprise.AppriseResult] = Future()

        def notify() -> None:
            sent.set_result(apprise.Apprise(service).notify(body, title, body_format=apprise.NotifyFormat.TEXT))

        threading.Thread(target=notify, daemon=True).start()
        try:
            result = sent.result(_SECONDS)
        except TimeoutError:
            raise OutageError(f"{name} did not answer in time. Check the service.") from None
        if not result:
            status = re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs()))
            cause = f"answered HTTP {status[1]}" if status else "could not be reached, or refused"
            raise OutageError(f"{name} {cause}. Check the URL.")


def list_channels(settings: Settings) -> list[Channel]:
    """Return a channel for each URL in the setting.

    A comma separates URLs only before a scheme, since one URL may list several recipients.
    """
    listed = settings.notify_urls.get_secret_value().strip(" ,;\n") if settings.notify_urls else ""
    urls = re.split(r"[\s,;]+(?=[\w+]+://)", listed) if listed else []
    return [Channel(number, url) for number, url in enumerate(dict.fromkeys(urls), 1)]
