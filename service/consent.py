"""What a vault's sourcebook.yaml may set by itself, and the user's decisions on the rest.

A vault may be cloned or shared, so someone else may have written that file. The decisions are kept outside it.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from domain.errors import InputError
from domain.settings import Settings
from domain.text import digest
from service.settings_files import config_folder

# These tune the work. None names a place, an address, a model or a person, or lets more be read or run.
# A setting that is not listed needs consent, so a new one is safe from the start.
SAFE_IN_VAULT = frozenset(
    """review_every_page parallel_branches familiarity max_review_days interview_turns quick_rounds standard_rounds
    exhaustive_rounds max_rounds max_seconds max_tokens max_cost plateau_overlap plateau_rounds escalation_divergence
    related_similarity unrelated_similarity repeated_similarity promote_score promote_part
    page_words answer_words max_questions ask_threshold encoder_threads entailment_threshold contradiction_threshold
    model_window model_reply_tokens model_effort model_timeout_seconds model_wait_seconds results_per_query
    allowed_domains blocked_domains web_timeout_seconds web_retry_seconds web_cache_hours keep_days concurrency
    drain_seconds max_queued log_level log_format upkeep_schedule adopted_credibility digest_time idle_medium_days
    idle_high_days signal_repeat_hours due_medium_hours due_high_hours monitor_days inbox_settle_seconds
    inbox_max_waiting feed_minutes feed_max_items feed_similarity""".split()  # noqa: SIM905
)


class Decision(BaseModel):
    value: str  # as JSON; another value needs another decision
    accepted: bool


_DECISIONS = TypeAdapter(dict[str, Decision])


def needs_consent(field: str, value: object, vault: Path) -> bool:
    """Return whether a vault may set this value only with the user's consent. `value` must be validated already."""
    if field in SAFE_IN_VAULT or value == Settings.model_fields[field].default:
        return False
    if field == "sources" and isinstance(value, list) and value:
        return not all(_is_visible_part(Path(source), vault) for source in value)
    return True


def as_json(value: object) -> str:
    return json.dumps(value, default=str)


def read_decisions(vault: Path) -> dict[str, Decision]:
    try:
        return _DECISIONS.validate_json(_locate_decisions(vault).read_bytes())
    except (OSError, ValidationError):  # then the user is asked again
        return {}


def record_decisions(vault: Path, values: Mapping[str, str], accepted: bool) -> None:
    decisions = read_decisions(vault) | {
        name: Decision(value=value, accepted=accepted) for name, value in values.items()
    }
    try:
        (record := _locate_decisions(vault)).parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(_DECISIONS.dump_json(decisions, indent=2))
    except OSError as error:
        raise InputError(f"Cannot write {record}: {error.strerror}. Set those in the environment instead.") from None


def _is_visible_part(source: Path, vault: Path) -> bool:
    return source.is_relative_to(vault) and not any(part.startswith(".") for part in source.relative_to(vault).parts)


def _locate_decisions(vault: Path) -> Path:
    return config_folder() / "vaults" / f"{vault.name}-{digest(str(vault), length=16)}.json"
