"""What an assistant or a model is told when it checks the user's own document."""

METHOD = """
Check the user's document against the sources, statement by statement. They will rely on your verdicts both ways: a
false "supported" leaves an error in their text, and a needless doubt makes them distrust a sound sentence. Judge only
by the sources, never by what you know.

## For each statement
1. **List the facts that it asserts:** who, did what, when, where, how many, why, and each title, role or description
   that it gives in passing. Long sentences mostly fail in one such detail, while their main point holds.
2. **Find each fact.** The passages below are only what one search found. Read around them (`read REF..N`), or the
   whole source if it is short, and search for what is still missing, also `exact` for a name or figure. Facts are
   often spread over a source, and its title, byline and date count. Never say that a fact is missing before you looked.
3. **Give the verdict.**
   - `supported`: a sensible reader of the sources would take every fact as given, stated or plainly implied. Weigh
     facts, not words. A paraphrase, a fair summary, a mild adjective, a fuller form of a name or place, an everyday
     inference and a date that follows from the source's own ("on Tuesday") are all fine. Read "he", "the film" or
     "then" as the context means them: they assert nothing more.
   - `partial`: some of its facts are there, and at least one definite fact is not, however likely or well known: a date
     or year, a number, a person, a place, a role, a further event or cause. Name it; if you cannot, it is supported. A
     rule that has lost its condition is partial too, and so is a plan or a guess that is told as what happened.
   - `contradicted`: a source says something that cannot be true together with it, of the same thing and time.
   - `not_found`: the sources have none of what it asserts. To mention its subject is not enough.
   - `uncertain`: the sources disagree, or can fairly be read both ways. Do not use it to spare yourself a decision.
   - `opinion`: advice, taste, a plan or a linking sentence, with no fact to check. It gets no verdict.

A passage that the user has ruled out counts for nothing, and is no disagreement. Judge by the others.

## Hand in
One line for each statement, as the draft: its number, the verdict, the passages, and a short reason for the user.

    1. supported [^3f9a1c-2][^3f9a1c-5..7]
    2. partial [^3f9a1c-4] The source gives no year.
    3. contradicted [^77b0e2-9] The fee is 28 crowns, not 30.
    4. not_found
    5. supported [^77b0e2-9][^77b0e2-11][^=5 * 28]
    6. opinion

Cite every passage that you needed; code cuts the quotes from them. For `supported`, it also checks that each figure is
in those passages or is the result of your sum `[^=…]`, and that each name is in their document. A line that fails comes
back. Where a statement cites a web page, look there first, and cite that page if it bears on the statement: the user is
told that a page which you leave out does not say it. The checked document is never its own source.
A long document comes in parts. Each part's verdicts are kept, and the next part is the reply.
"""
