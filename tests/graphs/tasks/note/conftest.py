"""A small library about growing and keeping food, and the task driven as the graph drives it."""

import pytest

from domain.note import Note
from domain.settings import Settings
from domain.task import Background, Focus
from graphs.tasks.note.task import NoteTask
from tests.support.memory import MemoryCache, MemoryJournal
from tools.index import CachedEncoders
from tools.library import open_library

DOCUMENTS = {
    "Compost heaps": """Compost is plant waste that microbes have broken down into a dark, crumbly soil improver.

## Smell

A compost heap smells of ammonia when it holds too many grass clippings. It recovers once dry leaves are mixed in.

## Rats

Cooked food and meat attract rats to a compost heap. A bin with a wire mesh base keeps rats out.

See the next chapter for more information.

## References

- Why a compost heap smells, and how to keep rats out of it. Garden Leaflets.

Garden Leaflets (1998). Rats in the compost heap, and how to keep them out.""",
    "Frost damage": "Dieback is the death of shoots from the tip inwards. Dieback is cured by pruning to live wood.",
    "Clay pots": """## Watering

Clay pots are porous, so the soil in them dries out quickly and needs frequent watering.

## Frost

Clay pots can crack in frost when the water in their walls freezes.""",
    "Plastic pots": """## Watering

Plastic pots hold moisture well, so plants in them need watering less often.

## Frost

Plastic pots flex in frost and seldom split over winter.""",
    "Bramley apple": "The Bramley is a cooking apple. The first tree grew from a pip planted in Southwell in 1809.",
    "Southwell": "Southwell is a minster town in Nottinghamshire. The town lies on the River Greet.",
    "Ludlow": "Ludlow is a market town in Shropshire. The town lies on the River Teme.",
    "Bicycle chains": "A bicycle chain lasts longer when it is wiped clean and oiled after every wet ride.",
    "苔藓": "苔藓喜欢潮湿阴凉的环境，生长缓慢。\n\n养护苔藓需要每天喷水，避免阳光直射。",
}


class Study:
    def __init__(self, home, encoders, sources=None, **settings):
        self.journal, settings = MemoryJournal(), Settings(state=home / "state", **settings)
        sources = sources or [str(home / "library")]
        self.library = open_library(sources, settings, MemoryCache(), self.journal, lambda path: False)
        self.task = NoteTask(self.library, encoders, settings, self.journal)

    def plan(self, text, **background):
        task, self.note = self.task, Note.parse(text)
        background = Background(note=self.note, observation=task.observe(self.note), **background)
        self.library.gather(task.survey(background))
        return task.synthesize(background, task.echo(background, task.expand(background)))

    def page(self, text, **changes):
        plan, findings, self.queries = self.plan(text).amended(changes), [], []
        for question in plan.questions:
            tried = []
            for number in range(1, 5):
                focus = Focus(
                    note=self.note, plan=plan, question=question, findings=findings, tried=tried, round=number
                )
                if (step := self.task.choose_step(focus)).tool == "stop":
                    break
                tried, self.queries = tried + step.queries, self.queries + step.queries
                self.library.gather(step.queries)
                found = self.task.extract(focus, step)
                findings = findings + found.claims
                if found.answered:
                    break
        draft = self.task.write(self.note, plan, findings)
        for evidence in (claim.evidence[0] for claim in draft.claims()):
            assert self.library.document(evidence.source).holds(evidence.quote, evidence.passage)
        return draft


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("garden")
    (home / "library").mkdir()
    for title, text in DOCUMENTS.items():
        (home / "library" / f"{title}.md").write_text(f"# {title}\n\n{text}\n", encoding="utf-8")
    return home


@pytest.fixture
def open_study(home, encoders):
    cached = CachedEncoders(encoders, home, "reranker")
    return lambda encoders=cached, **more: Study(home, encoders, **more)


@pytest.fixture
def study(open_study):
    return open_study()
