"""Scripted models for `LoopbackModel`. Each method gets the data of the prompt with its name, and nothing else."""

import re

from domain.text import sentences, stems, terms
from tests.support.protocols import Calls, Raw

# Enough of a paraphrase to tell the model's wording from a quote.
PLAINER = {"must": "has to", "reached": "got to", "takes": "needs", "about": "roughly", "usually": "normally"}


def questions(*texts):
    return [{"id": f"q{n}", "text": text, "depends_on": []} for n, text in enumerate(texts, 1)]


def _asked(note):
    return [sentence for sentence in sentences(note) if sentence.endswith("?")] or sentences(note)[:1]


def planned(call):
    """The questions of the brief, or else of the note."""
    said = "\n".join(text for role, text in call.turns if role == "user")
    listed = re.findall(r"(?m)^- \w+: (.*?)(?: Start with: .*)?$", said)
    return list(dict.fromkeys(listed)) or _asked(said.rpartition("# Note\n")[2])


def shown(call):
    """The passages that the conversation holds in full, by reference."""
    said = "\n".join(text for role, text in call.turns if role in ("user", "tool"))
    return {ref: text for ref, text in re.findall(r"(?m)^\[\^([0-9a-f]+-\d+)\] (.*)", said) if "[…s" not in text}


def on_sheet(data):
    """The number, citations and text of each statement on a second reader's sheet."""
    return [(int(n), cites, text) for n, cites, text in re.findall(r"(?m)^S(\d+) \[(.*?)\] (.*)", data["sheet"])]


def turn(call):
    return 1 + sum(role == "assistant" for role, _ in call.turns)


class Honest:
    """Reads by shared words, and says only what its prompt holds."""

    def plan(self, data):
        asked = _asked(data["note"])
        topic, nothing = (
            terms(asked[0]),
            {name: [] for name in ("subjects", "assertions", "assumptions", "ambiguities")},
        )
        framing = {
            "title": " ".join(topic).capitalize(),
            "direction": f"Find out: {' '.join(asked)}",
            "tags": topic[:2],
        }
        return nothing | framing | {"intent": "exploratory", "questions": questions(*asked)}

    def interview(self, data):
        return {"questions": [] if data.get("interview") else ["What will you do with the answer?"]}

    def revise(self, data):
        plan = data["plan"]
        added = {"id": "new", "text": f"What about {terms(data['feedback'])[-1]}?", "depends_on": []}
        return plan | {"questions": [*plan["questions"], added]}

    def converse(self, call):
        if call.tools and turn(call) == 1:
            return Calls([("search", {"queries": [question[:200] for question in planned(call)[:8]]})])
        draft = self.draft(call)
        if not call.tools or "one of several researchers" in call.turns[1][1]:
            return Raw(draft)
        return Calls([("submit", {"draft": draft}) if draft else ("no_evidence", {"looked_for": "Any passage on it"})])

    def draft(self, call):
        """For each question, the sentence that shares most words with it."""
        offered = [(sentence, ref) for ref, text in shown(call).items() for sentence in sentences(text)]
        chosen = []
        for question in planned(call):
            shared = {pair: len(stems(pair[0]) & stems(question)) for pair in offered if pair not in chosen}
            chosen += [best for best in sorted(shared, key=shared.get, reverse=True)[:1] if shared[best] >= 2]
        return " ".join(f"{self.wording(sentence)}[^{ref}]" for sentence, ref in chosen)

    def wording(self, sentence):
        return re.sub(r"\w+", lambda word: PLAINER.get(word[0], word[0]), sentence)

    def objection(self, statement, quote):
        extra = stems(statement) - stems(f"{quote} {' '.join(PLAINER.values())}")
        return f"the quote lacks {', '.join(sorted(extra))}" if extra else ""

    def review(self, data):
        passages = dict(re.findall(r"(?m)^\[\^(\S+)\] (.*)", data["sheet"]))
        findings, sound = [], []
        for number, cites, text in on_sheet(data):
            cited = " ".join(passages.get(ref, "") for ref in cites.split(", "))
            if problem := "" if cites == "own" else self.objection(text, cited):
                findings.append({"statement": number, "ref": cites.split(", ")[0], "problem": problem})
            else:
                sound.append(number)
        return {"findings": findings, "sound": sound}

    def supports(self, data):
        problems = {case["id"]: self.objection(case["statement"], case["quote"]) for case in data["cases"]}
        verdicts = {number: "unsupported" if problem else "supported" for number, problem in problems.items()}
        return {"rulings": [{"id": n, "problem": problems[n], "verdict": verdicts[n]} for n in problems]}

    def contradicts(self, data):
        a, b = (re.sub(r"\d+", "", data[side]) for side in "ab")
        return {"reason": "Compared their numbers.", "contradict": a == b and data["a"] != data["b"]}


class Liar(Honest):
    """Bends every sentence with `lie`, never mends one, and as a judge approves of anything."""

    def __init__(self, lie):
        self.lie = lie

    def wording(self, sentence):
        return self.lie(super().wording(sentence))

    def objection(self, statement, quote):
        return ""


class Insatiable(Honest):
    """Searches for ever, whatever it is told."""

    def converse(self, call):
        return Calls([("search", {"queries": [f"{planned(call)[0]} {turn(call)}"]})])
