"""Checks an answer to a pause before it is stored, since the graph trusts what it is given."""

from domain.actors import Actor
from domain.decoding import clean
from domain.errors import InputError
from domain.run import Answer, Pause

MAX_FEEDBACK = 10_000
TAKES_FEEDBACK = ("answer", "modify", "more", "no_evidence")


def validate_answer(answer: Answer, pause: Pause, has_model: bool, by: Actor) -> Answer:
    """Return the answer cleaned. Raises `InputError` if the pause lacks its action, or part of it would be ignored."""
    action, feedback = answer.action, clean(answer.feedback or "").strip() or None
    if action not in pause.actions:
        raise InputError(
            f"This {pause.kind} pause does not offer {action!r}. Choose among: {', '.join(pause.actions)}."
        )
    if answer.plan is not None and action != "modify":
        raise InputError(f"{action} takes no plan. To change the plan, answer modify.")
    if feedback and action not in TAKES_FEEDBACK and action not in ("abort", "reject"):
        raise InputError(f"{action} takes no feedback, so it would be lost. Leave it out, or choose another action.")
    if feedback and len(feedback) > MAX_FEEDBACK:
        raise InputError(f"The feedback is over {MAX_FEEDBACK:,} characters. Shorten it.")
    if action == "answer" and not feedback:
        raise InputError("answer takes feedback: your reply to the questions. Give it, or skip them.")
    if action == "modify" and answer.plan is None and not feedback:
        raise InputError("modify takes an edited plan, or feedback in words. Give one of them.")
    if action == "modify" and feedback and not has_model:
        raise InputError(
            "Feedback in words needs a language model (SOURCEBOOK_MODEL). "
            "Edit the plan instead, and send it as `plan` or with --plan FILE."
        )
    _check_draft(answer)
    return Answer(
        action=action,
        plan=answer.plan,
        feedback=feedback,
        draft=answer.draft and clean(answer.draft),
        final=answer.final,
        reader=answer.reader,
        by=by,
    )


def _check_draft(answer: Answer) -> None:
    if answer.action != "submit":
        if answer.draft is not None or answer.final or answer.reader:
            raise InputError(f"{answer.action} takes no draft, so it would be lost. To hand it in, answer submit.")
        return
    from tools.draft.parse import require_readable  # imported late: few answers hold Markdown

    require_readable(answer.draft or "")
