import pytest

from domain.note import Note
from domain.plan import Plan
from domain.run import Request
from domain.settings import Settings
from graphs import briefing
from service.wiring import build_context
from tests.support.memory import MemoryCache, MemoryJournal

MANUAL = """# Kiln controller

## Flashing

Wireless updates need a 2021 board. Older boards are flashed over USB with kilnflash, which takes about 4 minutes.

1. Switch the elements off at the wall.
2. Run the flasher with `--keep-profiles`:

   ```
   kilnflash --port /dev/ttyUSB0  --keep-profiles
   ```
3. Restart the controller.

## Models

| Model | Peak | Weight | Lid |
| --- | --- | --- | --- |
| Ember | 1100 °C | 40 kg | Plain |
| Ember Pro | 1300 °C | 65 kg | Lifts on a gas spring |

## Care

Clean the thermocouple, then cool down:

```
$ kilnctl soak
Soaking.
$ kilnctl vent
$ kilnctl unlock
```

## Warranty

The warranty from Orrin lasts 3 years, and is registered at https://orrin.example/register.
"""


class Writer:
    """Checks drafts in which `[^word]` stands for the reference of the passage that holds that word."""

    def __init__(self, home):
        (home / "manual.md").write_text(MANUAL, encoding="utf-8")
        self.note = Note.parse(
            "My unit is the 2019 model, and holds 80 kg. Can I update it? What does the warranty cover?"
        )
        settings = Settings(vault=home / "vault", state=home / "state")
        self.bench = build_context(Request(note="-", sources=[str(home)]), settings, MemoryJournal(), MemoryCache())
        self.passages = self.bench.lookup.read("manual.md").passages
        self.plan = Plan.proposed({"questions": ["How is the controller updated?", "How long is the warranty?"]})

    def check(self, markdown, trusted=True):
        for word in ("Wireless", "Switch", "flasher", "ttyUSB0", "Restart", "1100", "1300", "kilnctl", "warranty"):
            markdown = markdown.replace(f"[^{word}]", f"[^{next(p.ref for p in self.passages if word in p.text)}]")
        return self.bench.checker.check(
            markdown, briefing.build_check_context(self.bench, self.note, self.plan, trusted=trusted)
        )

    def problems(self, markdown, trusted=True):
        return self.check(f"Restart the controller.[^Restart]\n\n{markdown}", trusted).feedback.problems


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    return Writer(tmp_path_factory.mktemp("manual"))
