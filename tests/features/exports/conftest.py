from datetime import date

import pytest

from domain.page import Block, Row, Section
from domain.source import Document, Passage
from tests.support.documents import claim, document
from tests.support.vaults import open_vault, publication

MANUAL = Document(
    origin="/home/ada/secret-folder/manuals/controller.pdf",
    title="Controller manual",
    passages=(
        Passage(number=1, text="Wireless updates need a board from 2021 or later.", page=4),
        Passage(number=2, text="Switch the elements off at the wall before flashing.", page=9),
        Passage(number=3, text="kilnflash --port /dev/ttyUSB0  --keep-profiles\n\n  echo done", kind="code", page=9),
        Passage(number=4, text="Flashing takes 3 minutes over USB and 10 by wireless.", place="slide 3", ocr=True),
    ),
)
PAPER = document(
    "Glaze & 100% {ash} at Müller's",
    "Ash glaze melts at 1,250 degrees.",
    origin="https://doi.org/10.1000/ash_1",
    published=date(2021, 3, 4),
)
NOTE = document("Your note", "Mine is the 2019 model, bought with my inheritance.", origin="note:1")


def written(name, wording, *cited, **fields):
    kinds = {NOTE.id: {"kind": "Note"}, PAPER.id: {"kind": "Paper"}, MANUAL.id: {"name": "manuals/controller.pdf"}}
    evidence = [claim(source, number).evidence[0].model_copy(update=kinds[source.id]) for source, number in cited]
    return claim(*cited[0]).model_copy(update={"id": f"c-{name}", "wording": wording, "evidence": evidence} | fields)


@pytest.fixture
def written_vault(tmp_path):
    """Holds "Flashing", a page with everything that a writer can put on one."""
    advice = written("advice", "Use USB for your 2019 model.", (MANUAL, 1), (NOTE, 1), kind="judgement")
    adapted = written("mine", "kilnflash --port /dev/ttyMINE", (MANUAL, 3), kind="code", language="sh")
    steps = [
        Block(kind="step", claims=[written("off", "Switch the elements off.", (MANUAL, 2))]),
        Block(kind="step", claims=[written("port", "Name your own port:", (MANUAL, 3), (NOTE, 1)), adapted]),
        Block(depth=1, claims=[written("wait", "It takes 3 minutes.", (MANUAL, 4))]),
        Block(
            kind="step",
            claims=[written("run", "Run it:", (MANUAL, 3)), written("code", None, (MANUAL, 3), kind="code")],
        ),
    ]
    times = [Row(label=way, cells=[[written(way, time, (MANUAL, 4))]]) for way, time in (("USB", "3"), ("Radio", "10"))]
    content = {
        "summary": [
            Block(kind="paragraph", claims=[written("new", "Wireless needs a 2021 board.", (MANUAL, 1), (MANUAL, 2))]),
            Block(kind="paragraph", claims=[advice, adapted.model_copy(update={"id": "c-short"})]),
        ],
        "sections": [
            Section(heading="Steps", blocks=steps),
            Section(heading="Times", blocks=[Block(kind="table", corner="Way", columns=["Minutes"], rows=times)]),
            Section(heading="Glazes", blocks=[Block(claims=[written("ash", None, (PAPER, 1))])]),
        ],
    }
    vault = open_vault(tmp_path)
    vault.publish(publication("Flashing", MANUAL, PAPER, NOTE, researcher="agent", checked_by=["rules"], **content))
    return vault
