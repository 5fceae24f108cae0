"""The researcher's commands, and answers from the sources."""

import json
import re

from tests.support.service import NOTE


def test_an_assistant_researches_through_the_command_line(sourcebook, library, tmp_path):
    status, out, _ = sourcebook("research", NOTE, "--source", library, "--researcher", "agent", "--yes")
    run = re.search(r"answer (\w+) submit", out)[1]
    assert status == 3 and "## The draft" in out
    out = sourcebook("sources", "search", "stoneware temperature", "zzqxv", "--run", run)[1]
    assert "# Search: zzqxv\nNothing found.\n\nNo source has these words: zzqxv." in out
    ref, sentence = re.search(r"(\[\^\S+\]) (Stoneware is fired.*)", out).groups()
    (draft := tmp_path / "draft.md").write_text(sentence.replace("1,300", "1,900") + ref)
    assert sourcebook("draft", "check", run, draft)[0] == 1
    status, out, _ = sourcebook("draft", "submit", run, draft)
    assert status == 3 and "“1,900 degrees Celsius”" in out
    assert "S1 [" in sourcebook("draft", "sheet", run)[1] and sourcebook("draft", "sheet", run, "--part", "2")[0] == 2
    assert sourcebook("draft", "submit", run, "-", "--reader", "self", stdin=(sentence + ref).encode("utf-16"))[0] == 0
    assert ref in sourcebook("sources", "recall", NOTE, "--source", library)[1]


def test_an_answer_from_the_sources_writes_no_page_until_it_is_kept(sourcebook, library, tmp_path):
    status, out, _ = sourcebook("ask", NOTE, "--source", library, "--json")
    answer = json.loads(out)
    assert (status, answer["known"]) == (0, False) and "1,300" in answer["from_sources"][0]["text"]
    assert not list((tmp_path / "vault").rglob("*.md"))
    kept = [json.loads(sourcebook("keep", answer["run"], "--json")[1]) for _ in range(2)]
    assert kept[0]["id"] == kept[1]["id"] and "1,300" in (tmp_path / "vault" / kept[0]["page"]).read_text()
