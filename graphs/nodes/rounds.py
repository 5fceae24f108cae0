"""One round for one sub-question: decide, search, extract, verify."""

from collections.abc import Callable
from itertools import takewhile
from time import monotonic

from domain.analyst import Extraction, Focus
from domain.claim import Claim
from domain.trace import Round
from graphs import known
from graphs.findings import findings, keep, stored, with_evidence
from graphs.meaning import bearing, similarity
from graphs.state import State, Update
from graphs.vetting import anchored, failures
from graphs.workbench import Workbench

Stage = Callable[[State, Workbench], Update]


def _focus(state: State, bench: Workbench) -> Focus:
    now = state.current
    earlier = state.rounds_of(now.question)
    return Focus(
        note=state.idea,
        plan=state.plan,
        question=now.question,
        findings=findings(state, bench),
        tried=[query for past in earlier for query in past.step.queries],
        round=len(earlier) + 1,
        strategy=now.strategy,
        phase=now.phase,
    )


def decide(state: State, bench: Workbench) -> Update:
    return {"step": bench.analyst.next_step(_focus(state, bench))}


def search(state: State, bench: Workbench) -> Update:
    now = state.current
    if now.step.tool != "search" or not now.step.queries or not bench.library.online:
        return {}
    if now.step.ahead:  # the answers are cached, so the second call only picks out this round's own
        bench.library.gather([*now.step.queries, *now.step.ahead], now.phase)
    return bench.library.gather(now.step.queries, now.phase).model_dump()


def extract(state: State, bench: Workbench) -> Update:
    now, focus = state.current, _focus(state, bench)
    found = bench.analyst.extract(focus, now.step) if now.step.tool == "search" else Extraction()
    if state.kind == "synthesis" and (focus.round == 1 or now.step.tool == "recall"):
        recalled = known.recall(bench, state.plan, now.question, now.step.queries)
        today = known.todays_versions(state, bench, recalled) if state.refresh else {}
        found.claims += [claim for claim in recalled if not known.has_vanished(claim, today)]
    had = {claim.id: claim for claim in focus.findings if claim.question == now.question.id}
    proposed: dict[str, Claim] = {}
    for claim in found.claims:
        # The same words in a second source are further evidence, not a further claim.
        first = proposed.get(claim.id) or had.get(claim.id)
        asked = {"question": now.question.id, "supports": claim.supports or now.question.text}
        proposed[claim.id] = with_evidence(first, claim.evidence) if first else claim.model_copy(update=asked)
    bench.journal.save("proposed", str(now.number), Extraction(claims=list(proposed.values())).model_dump(mode="json"))
    return {"proposed": list(proposed), "answered": found.answered}


def _worth(state: State, bench: Workbench, claims: list[Claim]) -> Update:
    """What the round added, for the anomaly rules."""
    if not claims:
        return {}
    question = state.current.question
    earlier = findings(state, bench)
    basis = [claim for claim in earlier if claim.question in (question.id, *question.depends_on)]
    aims = [question.text, *(claim.text for claim in basis if claim.question != question.id)]
    own = [claim.text for claim in stored(bench, question.id, state.found_for(question))]
    repeated = similarity(bench, [claim.text for claim in claims], own).max(axis=1, initial=0)
    return {"bearing": max(bearing(bench, claims + basis, aims)[: len(claims)]), "novelty": 1 - float(repeated.min())}


def verify(state: State, bench: Workbench) -> Update:
    """A quote must be in its source. A wording that fails gives way to its quote."""
    now = state.current
    proposed = Extraction.model_validate(bench.journal.load("proposed", str(now.number))).claims
    sound = [checked for claim in proposed if (checked := anchored(bench, claim))]
    misworded = failures(bench, [claim for claim in sound if claim.wording], [])
    for claim, _ in misworded:
        claim.wording = None
    refuted = len(proposed) - len(sound) + len(misworded)
    seen = {*state.found_for(now.question), *state.dropped}
    new = [claim for claim in sound if claim.id not in seen]
    for claim in sound:
        keep(bench, now.question.id, claim)
    for claim in new:
        title, origin = claim.evidence[0].title, claim.evidence[0].origin
        bench.journal.emit("accepted", f"Found in {title}", text=claim.text, title=title, origin=origin)
    cited = {item.origin for claim in sound for item in claim.evidence}
    irrelevant = sum(1 for _ in takewhile(lambda origin: origin not in cited, reversed(now.read)))
    counts = {"accepted": [claim.id for claim in new], "refuted": refuted, "irrelevant": irrelevant}
    return counts | _worth(state, bench, new)


def _advanced(state: State, bench: Workbench, stage: Stage) -> Round:
    started = monotonic()
    changes = stage(state, bench)
    return state.current.model_copy(update=changes | {"seconds": state.current.seconds + monotonic() - started})


def in_round(stage: Stage) -> Stage:
    """The stages above return fields of the current round; this makes a node of one."""
    return lambda state, bench: {"rounds": {state.batch[0]: _advanced(state, bench, stage)}}


STAGES: dict[str, Stage] = {"decide": decide, "search": search, "extract": extract, "verify": verify}


def worker(state: State, bench: Workbench) -> Update:
    """A whole round, through the same stages, beside other workers."""
    for stage in STAGES.values():
        state.rounds[state.batch[0]] = _advanced(state, bench, stage)
    return {"rounds": {state.batch[0]: state.current}}
