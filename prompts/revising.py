"""What a writer is told when its run revises a written page."""

UP_TO_DATE = "Bring this page up to date."  # the note of a revision that was given none

REVISING = """
This run revises a page that is written already. Its draft stands below. Do what the note asks of
it, and mend whatever is listed as outdated. What you submit **replaces** the page, so it must read as one piece:
correct a wrong statement where it stands, in the summary too, and leave no "update" beside it. You may reorder, shorten
and retitle. The page's own shape and length go before the advice above.
- Copy each sentence that can stay word for word, with its marks. It keeps its checks, and only your changes go to the
  second reader. The page's REFs work, also where the document has changed or is not among this run's sources.
- Reword freely, and drop what is outdated. If you drop any other cited fact, the user sees the diff and decides.
- Submit the whole page, or only edits to it, as below. Each SEARCH holds words that the page has once. Edits always
  apply to the page as it stands in this brief, so if the draft comes back, send all of them again.
  If nothing needs changing, submit the page as it is.

    <<<<<<< SEARCH
    It costs 28 crowns an hour.[^3f9a1c-2]
    =======
    It costs 30 crowns an hour.[^7be204-2]
    >>>>>>> REPLACE
"""

OUTDATED = "Correct each from today's sources, or drop it. Then look for whatever else on the page builds on it."
CHANGED = "These passages are new in sections that the page cites. They may add a condition or overturn a statement."
NEW_SECTIONS = "Read those that bear on the page. They may also overturn what it says that a source leaves out."
ARRIVED = "These arrived after the page was written. Read each: it may add to the page, or overturn a statement."
USERS_TEXT = (
    "The user wrote this on the page. Leave it out of your draft: it stays in its place. Heed what it says. "
    "A sentence that they wrote on from, in the same paragraph, stays too, so avoid rewording it."
)
