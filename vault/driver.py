"""The merge driver that git calls when two clones have changed one file of ours."""

import sys
from pathlib import Path

from pydantic import ValidationError

from domain.errors import VaultError
from domain.text import sentences
from vault.changes.conflicts import Filed
from vault.derived.listings import drop_rival_descriptions
from vault.derived.tag_file import TagGraph, merge_tag_graphs
from vault.merging.base import Base, units_of
from vault.merging.combine import merge_json, merge_ledgers
from vault.merging.cutting import list_sentences, split_in_two
from vault.merging.meaning import plain
from vault.merging.merge import merge, require_mergeable
from vault.merging.parts import Unit
from vault.merging.splice import Revised
from vault.obsidian import frontmatter
from vault.pages.ledger import Ledger, Tracked
from vault.storage.disk import mark_in, read_record, to_bytes, to_text
from vault.storage.names import ledger_path, record_path


def merge_file(path: Path, base: str, ours: str, theirs: str) -> str | None:
    """Return the three-way merge of a vault file, or None if only a person can decide or the file is not ours."""
    try:
        if path.suffix == ".md":
            return _merge_markdown(path, base, ours, theirs)
        if path.name == "tag-graph.json":
            return merge_tag_graphs(*(TagGraph.model_validate_json(text or "{}") for text in (base, ours, theirs)))
        if path.parent.name == "conflicts":
            return _merge_conflict(base, ours, theirs)
        return _merge_record(path, base, ours, theirs) if path.parent.name in ("pages", "files") else None
    except (VaultError, ValidationError):
        return None


def _merge_conflict(base: str, ours: str, theirs: str) -> str | None:
    """Return the version of a conflict's record that has an answer, or None if the two sides answered differently."""
    old = Filed.model_validate_json(base).conflict.choice if base else None
    choices = {Filed.model_validate_json(text).conflict.choice: text for text in (theirs, ours)}
    answers = [text for choice, text in choices.items() if choice not in (old, None, "later")]
    return None if len(answers) > 1 else next(iter(answers), ours)


def _merge_record(path: Path, base: str, ours: str, theirs: str) -> str:
    record: Tracked
    if path.parent.name == "pages":
        sides = [Ledger.model_validate_json(text) for text in (base, ours, theirs)]
        latest = {name: max(getattr(side, name) for side in sides) for name in ("version", "updated")}
        record = merge_ledgers(*sides).model_copy(update={**latest, "merged": True})
    else:
        dumps = [Tracked.model_validate_json(text).model_dump() if text else None for text in (base, ours, theirs)]
        record = Tracked.model_validate(merge_json(*dumps))
    # The properties that we last wrote merge as those of the file do, or the difference would count as an edit.
    bases = [Tracked.model_validate_json(text).base if text else Base() for text in (base, ours, theirs)]
    old, new, other = (each.properties for each in bases)
    record.base.properties = frontmatter.entries(frontmatter.merge(old, "".join(other.values()), "".join(new.values())))
    # A block that one side took out is forgotten even if the other changed it, or it would count as deleted.
    dropped = bases[0].written.keys() - (bases[1].written.keys() & bases[2].written.keys())
    record.base.written = {key: each for key, each in record.base.written.items() if key not in dropped}
    for key in bases[0].tables.keys() & bases[1].tables.keys() & bases[2].tables.keys():  # as the file's tables merge
        then, mine, yours = (each.tables[key] for each in bases)
        record.base.tables[key] = merge(Base.of(then), yours, mine).strip("\n") or mine
    return record.model_dump_json(indent=1, exclude_defaults=True) + "\n"


def _merge_markdown(path: Path, base: str, ours: str, theirs: str) -> str | None:
    mark = mark_in(ours)
    if not mark or mark != mark_in(theirs):
        return None
    if mark == "capture":
        return None if base else ours  # the same words, captured at two addresses
    if mark == "index":
        base, ours, theirs = drop_rival_descriptions(base, ours, theirs)
    for text in (ours, theirs):
        require_mergeable(str(path), text, Base())
    written = _read_last_written(path, mark)
    if _both_cut_a_quote(base, ours, theirs) or _both_set_a_property(base, ours, theirs, written):
        return None
    if (old := _build_common_base(base, ours, theirs, written)) is None:
        return None
    result = merge(old, theirs, ours, revised=Revised(is_git_merge=True))
    return result if _keeps_both_edits(base, ours, theirs, result) else None


def _keeps_both_edits(base: str, ours: str, theirs: str, result: str) -> bool:
    """Return whether the merged `result` keeps the deletions and remarks of both sides.

    It does not if one side remarked on a sentence that the other deleted, or if both rewrote one remark.
    """
    split_known = Base.of(base).split_known
    versions = [[split_known(unit) for unit in units_of(text)] for text in (base, ours, theirs, result)]
    old, mine, other, kept = map(_find_sentences, versions)
    if (old - (mine & other)) & kept or any(map(_repeats_after_a_remark, versions[3])):
        return False
    old, mine, other = map(_find_remarks, versions[:3])
    if old - mine - other and mine - old and other - old and mine != other:
        return False
    return all(any(remark in plain(unit.text) for unit in versions[3]) for remark in (mine | other) - old)


def _repeats_after_a_remark(unit: Unit) -> bool:
    """Return whether the unit has a sentence twice, once behind a remark of the user's, as a bad merge leaves it."""
    names = {part.name for part in unit.parts}
    return any(sentence.name in names for part in unit.parts for _, sentence in split_in_two(part) if sentence.words)


def _select_prose(units: list[Unit]) -> list[Unit]:
    return [unit for unit in units if unit.has_statements and not unit.is_table]


def _find_sentences(units: list[Unit]) -> set[str]:
    return {
        part.name for unit in units if unit.has_statements for part in list_sentences(unit) if part.words.strip("—")
    }


def _find_remarks(units: list[Unit]) -> set[str]:
    cited = _select_prose(units)
    inside = {plain(part.text) for unit in cited for part in unit.parts if not part.labels}
    return inside | {unit.afterthought for unit in cited}


def _build_common_base(base: str, ours: str, theirs: str, written: Base) -> Base | None:
    """Return the merge base, adjusted for what both sides changed, or None if merging would lose the user's text."""
    old = Base.of(base)
    then, mine, other = map(_map_fingerprints, (base, ours, theirs))
    tables = {unit.key for unit in units_of(base) if unit.is_table}
    for key, name in then.keys() & mine.keys() - other.keys():
        if mine[key, name] in written.written.get(key, ()):  # they took out what we have only rendered anew
            old.written[key].append(mine[key, name])
    for (key, name), new in other.items():
        found = mine.get((key, name))
        if found is None and name and key not in tables:
            continue  # a sentence of the same name has the same words, so no new mark or footnote brings it back
        if new in (then.get((key, name)), found) or found == then.get((key, name)):
            continue
        if found is None:  # we took out what they changed, so it comes back in case the change is the user's
            old.written[key] = [each for each in old.written[key] if name and not each.startswith(name)]
            old.written = {key: each for key, each in old.written.items() if each}
        elif found in written.written.get(key, ()):  # our version was only rendered, so theirs may take its place
            old.written.setdefault(key, []).append(found)
        else:
            return None
    return old


def _both_cut_a_quote(base: str, ours: str, theirs: str) -> bool:
    """Return whether both sides changed one quote so that merging them would bring back deleted sentences."""
    old, mine, other = (
        {p.name: p for u in units_of(t) if u.has_statements for p in u.parts} for t in (base, ours, theirs)
    )
    both = mine | other
    one_sided = [both[name] for name in (mine.keys() ^ other.keys()) - old.keys()]
    for quote in (old[name] for name in old.keys() - both.keys()):
        said = sentences(quote.words.strip('"'))
        if any(part.says(sentence, quote.labels) for part in one_sided for sentence in said):
            return True
    return False


def _map_fingerprints(markdown: str) -> dict[tuple[str, str], str]:
    """Return the fingerprint of each sentence, row or whole unit in the text, by (unit key, part name)."""
    units = units_of(markdown)
    whole = {(unit.key, ""): unit.fingerprint for unit in units if not unit.has_statements}
    return whole | {
        (unit.key, part.name): part.fingerprint for unit in units if unit.has_statements for part in unit.parts
    }


def _read_last_written(path: Path, mark: str) -> Base:
    """Return what we last wrote into the file, from its record in the working tree, which still holds our side."""
    name = ledger_path(mark) if mark.startswith("p-") else record_path(mark)
    records = (read_record(folder, name, Tracked) for folder in path.parents)
    return next((record.base for record in records if record), Base())


def _both_set_a_property(base: str, ours: str, theirs: str, written: Base) -> bool:
    old, mine, other = (frontmatter.split(text)[0] for text in (base, ours, theirs))
    typed = frontmatter.find_edits(written.properties, mine)
    changed = [frontmatter.find_edits(frontmatter.entries(old), yaml) for yaml in (mine, other)]
    clashing = (
        key for key in typed.keys() & changed[0].keys() & changed[1].keys() if changed[0][key] != changed[1][key]
    )
    return any(not isinstance(typed[key], list) for key in clashing)


def main(base: str, ours: str, theirs: str, path: str) -> int:
    """Merge the three files that git names, and write the result to `ours`. Return 1 if they cannot be merged."""
    versions = [Path(name).read_bytes() for name in (base, ours, theirs)]
    if (result := merge_file(Path(path), *map(to_text, versions))) is None:
        return 1
    Path(ours).write_bytes(to_bytes(result, like=versions[1]))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
