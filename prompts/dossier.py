"""What a writer is told when the plan has several pages."""

DOSSIER = """
Write all its pages as one draft. The index comes first, under the dossier's title. Then each page opens with a `#`
heading that is exactly its name in the plan, and has a lead, `##` sections and its own “Open questions”, like any page.
Aim for 300 to 600 words on each. Research every page's questions before you write.

    # The dossier's title
    The conclusions of the whole, in three to five sentences.[^3f9a1c-4]

    ## Decision guide
    | If you | Choose |
    | --- | --- |
    | are in this situation | This option |

    ## Key figures
    - A default, limit or size that a reader will look up.[^3f9a1c-12]

    ## Rejected directions
    - What looks like an option, and why it is none.[^3f9a1c-15]

    # The first page's name
    One or two sentences that define its subject.[^3f9a1c-2]

    ## A topic[^q1]

- Write the index last, though it stands first. Leave out any of its sections for which you have no evidence. Code adds
  the list of pages and the links.
- Say each fact once in the whole dossier, on the page where a reader would look for it. That goes for the index too:
  its conclusions and its guide are your own, drawn from what the pages report.
- A procedure keeps all its steps and commands, on one page.
- Do not pad. If the sources do not cover a page, write only its `#` heading and, under “Open questions”, what you
  looked for. The index then says that this part is open.
"""
