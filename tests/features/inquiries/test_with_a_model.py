"""A named model writes reading notes and assessments in the same loop as any other page."""

from features.inquiries import arcs
from features.inquiries.assessing import assess
from features.inquiries.reading import deepread
from tests.support.minds import Honest, shown, turn
from tests.support.model import Calls, LoopbackModel

FACT = "In our trial, the wood kiln reached 900 C in the bisque firing."
REWORDED = "In our trial, the wood kiln got to 900 C in the bisque firing."


def trial(folder):
    folder.mkdir()
    (path := folder / "Trial.md").write_text(f"# Wood kiln trial\n\n## Wood kiln firing\n\n{FACT}\n")
    return path


class Writer(Honest):
    def __init__(self, opening):
        self.opening = opening

    def converse(self, call):
        if turn(call) == 1:
            return Calls([("read", {"source": "Trial.md"})])
        cited = "".join(f"[^{ref}]" for ref, text in shown(call).items() if FACT in text)
        return Calls([("submit", {"draft": f"{self.opening}{REWORDED}{cited}"})])


def test_reading_notes_are_the_models_prose(open_services, tmp_path, finish):
    with LoopbackModel(Writer("## Firing[^q1]\n")) as model:
        services = open_services(**model.settings(), model_window=128_000)
        run = finish(services, deepread(services, str(trial(tmp_path / "papers")), "", auto_approve=True))
    assert run.outcome == "created", run.pause
    text = (services.vault.root / run.page).read_text()
    assert REWORDED in text and "type: reading" in text
    assert "Define each term" in str(model.asked("converse")[0].turns)


def test_an_assessment_is_the_models_prose(open_services, tmp_path, finish):
    folder = trial(tmp_path / "papers").parent
    with LoopbackModel(Writer("## Evidence for\n")) as model:
        services = open_services(offered=[str(folder)], **model.settings(), model_window=128_000)
        item = arcs.add(services, "hypothesis", arcs.parse_wording(statement="A wood kiln reaches 900 C in a firing."))
        run = finish(services, assess(services, item.id, auto_approve=True))
    assert run.outcome == "created", run
    text = (services.vault.root / run.page).read_text()
    assert REWORDED in text.partition("## Evidence for")[2] and "type: assessment" in text
    assert "Search for both sides" in str(model.asked("converse")[0].turns)
