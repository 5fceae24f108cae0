"""What a writer is told when its run writes a topic page, merges two pages or splits one."""

# The notes of such runs, before any wish of the user's.
NOTES = {
    "topic": "Write up what these pages say together.",
    "merge": "Make one page of these two.",
    "split": "Make two pages of this one.",
}

TOPIC = """
Write the topic page on “{subject}”: what a reader learns from the pages below together, and from none alone. This goes
before the shape and length above.
- Open with the whole in two to four sentences. Then **what we know**, under headings by theme, not by page. Give the
  facts that matter, and leave the detail to the pages. Aim for 300 to 600 words.
- Under `## Where the pages disagree`, give both sides with their marks, and say which to trust, if you can tell.
  Declare a real contradiction with `[^against …]`. Leave the section out if they agree.
- Under `## Open questions`, list what is still open. Leave out what one page asks and another answers.
- Link each page as `[[its name]]` where your prose draws on it.
- Cite with the marks below, which lead to the original passages. A sentence copied word for word keeps its checks.
  Read around a REF before you lean on it.
"""

MERGE = """
The page below is merged into the one that you revise, and its own file will only point there. Hand back one page that
reads as if it were written so, with one summary, and sections by theme. Copy its sentences word for word, with their
marks, wherever they can stay. Say once what both pages say, with the marks of both. Join their open questions, and
drop the links between the two. If you drop a cited fact of either page, the user sees the diff and decides. The user's
own text moves by itself.
"""

SPLIT = """
Split this page in two. Hand back both in one draft: first what stays, then the line `# {subject}`, and below it the new
page. Give each a summary that stands alone, and its own open questions. Move sentences word for word, with their marks,
and put each fact on one page. Keep a sum with its operands. Link each page to the other in its prose, as
`[[{subject}]]` and `[[{page}]]`. The user's own text follows the sentences that it stands beside.
"""
