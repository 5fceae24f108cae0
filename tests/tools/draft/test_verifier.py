import pytest

from domain.settings import Settings
from tests.support.memory import MemoryCache
from tests.support.minds import Honest, on_sheet
from tests.support.model import LoopbackModel
from tools.draft import Verifier
from tools.draft.judging import Panel
from tools.encoders import LocalEncoders
from tools.model.judge import judge_models

QUOTE = "The kiln reached 900 C after six hours. It was then left to cool overnight."
FAITHFUL, DOUBTFUL = "After 6 hours the kiln was at 900 C.", "The kiln is made of brick."


class Voters(Honest):
    """Each call gives the next vote on the claim. A `credulous` judge also passes the planted falsehood."""

    def __init__(self, votes):
        self.votes = iter(votes)

    def review(self, data):
        vote, (claim, control) = next(self.votes), (number for number, _, _ in on_sheet(data))
        faulted = {"for": [control], "against": [claim, control], "credulous": []}[vote]
        findings = [{"statement": number, "ref": "", "problem": "No."} for number in faulted]
        return {"findings": findings, "sound": [number for number in (claim, control) if number not in faulted]}


@pytest.fixture
def verifier(encoders):
    return Verifier(encoders, Settings())


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (FAITHFUL, "supported"),
        ("The kiln reached 1200 C.", "unsupported"),
        ("The kiln did not reach 900 C.", "unsupported"),
        (DOUBTFUL, "unsupported"),
        ("The kiln reached 900 C, and the pots were sold at a fair.", "partial"),
        ("", "unsupported"),
    ],
)
def test_verdicts(verifier, statement, verdict):
    assert verifier.verify_text(statement, QUOTE).verdict == verdict


@pytest.mark.parametrize(
    ("source", "sound", "unsound"),
    [
        ("The disk holds 1000 GB.", "The disk holds 1 TB.", "The disk holds 1 Tb."),
        ("The mill opened in May 1932.", "The mill opened before 1935.", "The mill opened before 1932."),
        ("The mill opened on 9 May 1932.", "The mill opened after 2 May 1932.", "The mill closed after 2 May 1932."),
        ("The mill opened before 1932.", "The mill opened before 1932.", "The mill opened after 1930."),
        ("Mills built in 1932 are unsafe.", "Mills built in 1932 are not safe.", "Mills built before 1935 are unsafe."),
    ],
)
def test_units_are_converted_and_dates_compared_for_the_entailer(verifier, source, sound, unsound):
    assert [verifier.verify_text(each, source).verdict for each in (sound, unsound)] == ["supported", "unsupported"]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("It holds more than 8 GB.", "It holds no more than 8 GB."),
        ("It sold millions.", "It sold well."),
        ("It was made by microsoft.", "It was made in a shed."),
        ("Boeing made it.", "It was made in a shed."),
        ("Marta Roth won.", "Marta Lind came second in the long race, behind Paul Roth."),
    ],
)
def test_the_entailer_refuses_what_the_quiet_rules_let_through(verifier, claim, source):
    assert verifier.verify_text(claim, source).verdict == "unsupported"


def test_an_empty_source_supports_nothing(verifier):
    assert verifier.verify_text("It is hot.", " \n").verdict == "unsupported"


def test_the_supporting_sentence_is_found_in_a_long_page(verifier):
    filler = "Glazes are mixed from ash and clay. " * 300
    judgement = verifier.verify_text(FAITHFUL, f"{filler}{QUOTE} {filler}")
    assert (judgement.verdict, judgement.quotes) == ("supported", ["The kiln reached 900 C after six hours."])


@pytest.mark.parametrize("frame", ["Nobody knows whether", "The maker claims that", "We disproved the claim that"])
@pytest.mark.parametrize("filler", ["", "Glazes are mixed from ash and clay. " * 60])
def test_a_source_that_only_mentions_a_claim_does_not_support_it(verifier, frame, filler):
    claim = "Zentrol is safe for children."
    assert verifier.verify_text(claim, f"{filler}{frame} {claim}").verdict == "unsupported"


def test_a_false_claim_whose_words_are_scattered_over_a_long_text_is_not_supported(verifier):
    filler = "Glazes are mixed from ash and clay. " * 60
    source = f"The mayor opened the bridge. {filler} A storm destroyed the old mill. {filler}"
    assert verifier.verify_text("The mayor destroyed the old bridge.", source).verdict == "unsupported"


@pytest.mark.parametrize(
    "claim",
    [
        "Flashing over USB takes four minutes.",
        "Flashing over USB takes nine minutes.",
        "Older boards cannot be flashed over USB.",
        "Older boards are cheaper.",
    ],
)
def test_a_claim_gets_the_verdict_and_reason_that_it_would_get_in_a_draft(writer, verifier, claim):
    source = next(each.text for each in writer.passages if "Wireless" in each.text)
    reason = verifier.verify_text(claim, source).reason
    assert [each.reason for each in writer.problems(f"{claim}[^Wireless]", trusted=False)] == (
        [reason] if reason else []
    )


@pytest.mark.parametrize(
    ("statement", "votes", "verdict", "agreement"),
    [
        (FAITHFUL, ["against"], "unsupported", None),
        (FAITHFUL, ["for", "against"], "unsupported", 1 / 2),
        (FAITHFUL, ["for", "for", "against"], "supported", 2 / 3),
        (FAITHFUL, ["for", "against", "against"], "unsupported", 2 / 3),
        (FAITHFUL, ["credulous"], "supported", None),
        (DOUBTFUL, ["credulous"], "unsupported", None),
        (DOUBTFUL, ["for", "for", "against"], "supported", 2 / 3),
        ("The kiln reached 1200 C.", ["for"] * 3, "unsupported", None),
    ],
)
def test_judges_can_refuse_or_outvote_but_never_overrule_code(encoders, statement, votes, verdict, agreement):
    with LoopbackModel(Voters(votes)) as server:
        settings = Settings(**server.settings("openai"), judges=[f"openai/judge{n}" for n in range(len(votes))])
        verifier = Verifier(encoders, settings, Panel(judge_models(settings, MemoryCache(), None)))
        judgement = verifier.verify_text(statement, QUOTE)
    assert (judgement.verdict, judgement.agreement) == (verdict, agreement)


def test_without_the_entailer_the_rules_still_hold_and_the_rest_is_uncertain(tmp_path):
    settings = Settings(entailer=str(tmp_path))
    verifier = Verifier(LocalEncoders(settings), settings)
    assert verifier.verify_text(FAITHFUL, QUOTE).verdict == "uncertain"
    assert verifier.verify_text("The kiln reached 1200 C.", QUOTE).verdict == "unsupported"
