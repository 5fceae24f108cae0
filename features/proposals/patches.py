"""Proposing a patch to a skill, in the words of the user's assistant or of the named model."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from domain.errors import InputError, StaleError, UnreadableError
from domain.note import Note
from domain.proposals import Edit
from domain.text import digest, squeeze
from features.proposals.copying import drop_invisible, find_copied, gather_source_texts
from features.proposals.records import CLOSING, OPENING, SkillPatch
from features.proposals.writing import ask, validate_fields
from prompts.proposals import PATCH
from service.runs.view import Run
from service.services import Services
from tools.guidance import SkillFile, parse_skill, read_skill_file
from tools.model import open_model
from tools.model.tokens import clip, fitting, size
from vault.changes.revisions import FileChange


def draft_patch(services: Services, ref: str, skill: str = "", edit: Edit | None = None) -> SkillPatch | None:
    """Return a proposed patch to a skill, by default the run's own, with any words from its sources marked.

    With no `edit` the model writes one, and the result is None if it finds nothing to change.
    """
    run = _require_finished_run(services, ref)
    if not (name := skill or (run.plan and run.plan.skill)):
        raise InputError(f"Run {run.id[:8]} used no skill. Name the one to patch; `sourcebook skills` lists them.")
    file = read_skill_file(services.vault.root, name)
    researcher: Literal["agent", "model"] = "agent" if edit else "model"
    if not (edit := edit or _edit_by_model(services, run, file)):
        return None
    added = drop_invisible(edit.new.replace("\r\n", "\n")).translate({ord(OPENING): "[", ord(CLOSING): "]"})
    after = _apply_edit(file, edit.old.replace("\r\n", "\n"), added)
    texts, missing = gather_source_texts(services, run, added)
    found = find_copied(file.text, after, texts)
    notices = [f"From a source: {OPENING}{squeeze(each.text)}{CLOSING} is in {each.source}" for each in found]
    notices += [f"Not compared with {name}, which has changed or gone." for name in missing]
    notices += [f"{'' if found else 'No words of a source were found in it. '}Reworded source text is not detected."]
    before, copy_of = (None, file.text) if file.shipped else (file.text, "")
    return SkillPatch(
        id="s-" + digest(run.id, file.path, file.text, after, length=6),
        researcher=researcher,
        skill=file.name,
        reason=drop_invisible(edit.reason),
        run=run.id,
        run_title=run.title,
        file=FileChange(path=file.path, before=before, after=after, copy_of=copy_of, notices=notices),
        copied=found,
    )


def _require_finished_run(services: Services, ref: str) -> Run:
    run = services.runs.get(ref)
    if run.status != "done":
        raise StaleError(f"Run {run.id[:8]} is {run.status}. Only a run that is done is evidence for a patch.")
    if datetime.now(UTC) - run.updated > timedelta(days=services.settings.keep_days):
        raise InputError(
            f"What run {run.id[:8]} read is no longer kept, so a patch cannot be checked. Use a newer run."
        )
    return run


def _apply_edit(file: SkillFile, old: str, new: str) -> str:
    if old and (count := file.text.count(old)) != 1:
        raise InputError(f"The skill has the old text {count} times, not once. Copy it from the skill's file.")
    if any(new.count(opening) > old.count(opening) for opening in ("%%", "<!--")):
        raise InputError("A patch may not add a comment, which could disguise what the model will read. Remove it.")
    after = file.text.replace(old, new) if old else file.text.removesuffix("\n") + f"\n{new.rstrip()}\n"
    try:
        if parse_skill(file.name, after) == parse_skill(file.name, file.text):
            raise InputError("The patch would not change the skill. Give new text.")
    except UnreadableError as error:
        raise InputError(f"With this patch the skill would no longer load: {error}. Mend the patch.") from None
    return after


def _edit_by_model(services: Services, run: Run, file: SkillFile) -> Edit | None:
    if not (model := open_model(services.settings, services.cache, None)):
        raise InputError("No model is named to write the patch. Give its text and reason, or set SOURCEBOOK_MODEL.")
    data = {"skill": file.text, "note": clip(Note.parse(run.note).text, model.room(PATCH) // 4), "outcome": run.outcome}
    events = [f"Left open: {gap}" for gap in run.gaps] + [f"Held back: {reason}" for reason in run.reasons]
    events += [f"Refused: {each.text} ({each.reason})" for each in run.rejected]
    events += [f"Planned: {question.text}" for question in (run.plan.questions if run.plan else [])]
    events += [event.message for event in services.runs.events(run.id) if event.kind in ("check", "search", "read")]
    room = model.room(PATCH) - size(data | {"run": []})
    reply = ask(model, PATCH, data | {"run": fitting(events, room, str)})
    return validate_fields(Edit, **dict(reply)) if reply.old or reply.new.strip() else None


def build_patch_change(services: Services, patch: SkillPatch) -> FileChange:
    """Return the file change that accepting the patch would make. Raise `StaleError` if the skill has changed since."""
    file = read_skill_file(services.vault.root, patch.skill)
    if (file.text, file.shipped) != (patch.file.before or patch.file.copy_of, patch.file.before is None):
        raise StaleError(f"The skill {patch.skill} has changed since. Reject this patch, and ask for a new one.")
    return patch.file.model_copy(update={"path": file.path})
