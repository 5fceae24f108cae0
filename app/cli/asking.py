"""Answering a pause at the prompt, or by editing the plan in the user's editor."""

import io
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from ruamel.yaml import YAML

from app.cli.display import show_pause
from app.cli.terminal import complain, say
from domain.errors import InputError
from domain.plan import Plan
from domain.run import Answer, Json
from service.runs.service import RunService
from service.runs.view import Run
from service.user_files import parse_yaml, read_text

_MEANINGS = {
    "modify": "change the plan",
    "continue": "go on as it is",
    "more": "research further",
    "reject": "drop it",
    "keep_both": "show both as contested",
    "dismiss": "not a conflict",
    "later": "publish it flagged",
    "abort": "end the run",
}
_HEADER = (
    "# Edit the plan, save and close. A question may be a bare line. Set `updates` to null for a new page.\n"
    "# For a dossier, name each question's `page`.\n"
)


def read_plan(path: Path) -> Json:
    """Read a plan from a YAML or JSON file. The file may also be the whole output of `show --json`."""
    plan = parse_yaml(read_text(path, "the plan"), "the plan", as_text=True)
    if isinstance(plan, dict) and isinstance(plan.get("plan"), dict):
        plan = plan["plan"]
    if not isinstance(plan, dict) or not plan:
        raise InputError("The plan must be a mapping with fields such as title, tags and questions.")
    return plan


def plan_as_yaml(plan: Plan) -> str:
    fields = plan.model_dump(mode="json", exclude={"estimate"} | (set() if plan.skill else {"skill"}))
    for question in fields["questions"]:
        if not question["depends_on"]:
            del question["depends_on"]
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.dump(fields, text)
    return _HEADER + text.getvalue()


def ask(runs: RunService, run: Run) -> bool:
    """Prompt the user until the run's pause is answered. Return False if they leave with Ctrl-D or Ctrl-C."""
    assert run.pause
    show_pause(run)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "plan.yaml")  # kept between tries, so that a slip does not cost the edits
        while True:
            try:
                runs.answer(run.id, _prompt_answer(run, draft, has_model=runs.has_model(run)), run.pause.id, by="user")
            except InputError as error:
                complain(str(error))
            except (EOFError, KeyboardInterrupt):
                return False
            else:
                return True


def _prompt_answer(run: Run, draft: Path, has_model: bool) -> Answer:
    assert run.pause
    if run.pause.kind == "interview":
        reply = input("Your answer (Enter skips): ").strip()
        return Answer(action="answer", feedback=reply) if reply else Answer(action="skip")
    action = _prompt_choice(run.pause.actions)
    if action == "more":
        return Answer(action=action, feedback=input("What is missing? "))
    if action != "modify":
        return Answer(action=action)
    if has_model and (feedback := input("What should change? (Enter opens the plan in your editor) ").strip()):
        return Answer(action=action, feedback=feedback)
    assert run.plan
    if not draft.exists():
        draft.write_text(plan_as_yaml(run.plan), encoding="utf-8")
    _open_editor(draft)
    return Answer(action=action, plan=read_plan(draft))


def _prompt_choice(actions: list[str]) -> str:
    for number, action in enumerate(actions, 1):
        say(f"  {number}  {action:<10} {_MEANINGS.get(action, '')}".rstrip())
    names = {str(number): action for number, action in enumerate(actions, 1)}
    names |= {"y": "approve", "yes": "approve", "e": "modify", "edit": "modify"}
    while True:
        reply = input("Your choice (Ctrl-D decides later): ").strip().lower().replace(" ", "_")
        matches = [action for action in actions if reply and action.startswith(names.get(reply, reply))]
        if len(matches) == 1:
            return matches[0]
        say(f"Type a number from 1 to {len(actions)}, or the action's name.")


def _open_editor(path: Path) -> None:
    usual = next((name for name in ("nano", "vi", "notepad") if shutil.which(name)), "vi")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), str(path)], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise InputError(
            f"The editor `{editor}` failed. Set EDITOR to one that waits until the file is closed."
        ) from None
