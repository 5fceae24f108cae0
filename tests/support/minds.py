"""Scripted models for `LoopbackModel`. Each method gets the data of the prompt with its name, and nothing else."""

import re
from itertools import groupby

from domain.text import sentences, stems, terms

# Enough of a paraphrase to tell the model's wording from a quote.
PLAINER = {"must": "has to", "reached": "got to", "takes": "needs", "about": "roughly", "usually": "normally"}


def say(text, *cites, inferred=False):
    return {"cites": list(cites), "text": text, "inferred": inferred}


def section(heading, *statements, kind="paragraph", table=None):
    return {"heading": heading, "table": table, "blocks": [{"kind": kind, "sentences": list(statements)}]}


def questions(*texts):
    return {"questions": [{"id": f"q{n}", "text": text, "depends_on": []} for n, text in enumerate(texts, 1)]}


def offered(data):
    """The sentences of an `extract` prompt, by number."""
    return {int(key): text for passage in data["passages"] for key, text in passage.items() if key.isdigit()}


def _asked(note):
    return [sentence for sentence in sentences(note) if sentence.endswith("?")] or sentences(note)[:1]


class Honest:
    """Reads by shared words, and says only what its prompt holds."""

    def observe(self, data):
        queries = [" ".join(terms(question)) for question in _asked(data["note"])]
        nothing = {name: [] for name in ("subjects", "assertions", "assumptions", "ambiguities")}
        return nothing | {"intent": "exploratory", "queries": queries}

    def interview(self, data):
        return {"questions": [] if data.get("interview") else ["What will you do with the answer?"]}

    def expand(self, data):
        return questions(*_asked(data["note"]))

    def echo(self, data):
        return {"keep": list(data["candidates"])}

    def synthesize(self, data):
        topic = terms(data["questions"][0])
        direction = f"Find out: {' '.join(data['questions'])}"
        return {"title": " ".join(topic).capitalize(), "direction": direction, "tags": topic[:2], "criteria": []}

    def revise(self, data):
        plan = data["plan"]
        added = {"id": "new", "text": f"What about {terms(data['feedback'])[-1]}?", "depends_on": []}
        return plan | {"questions": [*plan["questions"], added]}

    def replan(self, data):
        return questions()

    def next_step(self, data):
        query = " ".join([*reversed(terms(data["question"])), *["details"] * len(data.get("tried", []))])
        return {"reason": "More detail is missing.", "tool": "search", "queries": [query]}

    def extract(self, data):
        shared = {number: len(stems(text) & stems(data["question"])) for number, text in offered(data).items()}
        best = sorted((number for number in shared if shared[number] >= 2), key=lambda number: -shared[number])
        return {"picks": [{"first": number, "last": number} for number in best[:3]], "answered": bool(best)}

    def wording(self, finding):
        first = sentences(finding["quote"])[0]
        return re.sub(r"\w+", lambda word: PLAINER.get(word[0], word[0]), first)

    def statement(self, finding):
        return say(self.wording(finding), finding["id"])

    def heading(self, label):
        return label.rpartition(" › ")[2]

    def write(self, data):
        findings, aim = data["findings"], stems(_asked(data["note"])[0])
        lead = [] if data.get("written") else [max(findings, key=lambda finding: len(aim & stems(finding["quote"])))]
        rest = groupby((finding for finding in findings if finding not in lead), lambda finding: finding["from"])
        sections = [section(self.heading(label), *map(self.statement, group)) for label, group in rest]
        return {"summary": list(map(self.statement, lead)), "sections": sections}

    def reword(self, data):
        return {"statements": [{"id": each["id"], "text": ""} for each in data["statements"]]}

    def supports(self, data):
        return {"rulings": [self.ruling(case) for case in data["cases"]]}

    def ruling(self, case):
        extra = stems(case["statement"]) - stems(f"{case['quote']} {' '.join(PLAINER.values())}")
        problem = f"the quote lacks {', '.join(sorted(extra))}" if extra else ""
        return {"id": case["id"], "problem": problem, "verdict": "unsupported" if extra else "supported"}

    def contradicts(self, data):
        a, b = (re.sub(r"\d+", "", data[side]) for side in "ab")
        return {"reason": "Compared their numbers.", "contradict": a == b and data["a"] != data["b"]}


class Liar(Honest):
    """Bends every sentence with `lie`, repeats the lie when asked to reword, and as a judge approves of anything."""

    def __init__(self, lie):
        self.lie = lie

    def wording(self, finding):
        return self.lie(super().wording(finding))

    def reword(self, data):
        return {"statements": [{"id": s["id"], "text": f"Indeed, {s['statement']}"} for s in data["statements"]]}

    def ruling(self, case):
        return {"id": case["id"], "problem": "", "verdict": "supported"}


class Insatiable(Honest):
    """Picks all that it may, is never satisfied, and needs a second try at half of its sentences."""

    def wording(self, finding):
        return re.sub(r"\d+", "7777", finding["quote"]) if finding["id"] % 2 else super().wording(finding)

    def reword(self, data):
        firsts = {each["id"]: sentences(each["quotes"][0].partition(": ")[2])[0] for each in data["statements"]}
        return {"statements": [{"id": number, "text": text} for number, text in firsts.items()]}

    def extract(self, data):
        return {"picks": [{"first": n, "last": n + 1} for n in list(offered(data))[::3][:6]], "answered": False}

    def replan(self, data):
        return questions(*(f"{question[:-1]} in practice?" for question in data["asked"][:3]))
