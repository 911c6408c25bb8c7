"""Works out which files and ledger entries of format 1 are one session, since they do not say.

Two rooms' P01 have the same ID, seed and orders. Only times and trials tell them apart.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...configs.ledger import FINISHED, Entry, key_of
from ...core.parts import SessionPart
from ...core.session import read_session

# An entry is stamped just before its latest part is, and the part only to the second.
_LAG_S = (-1.0, 10.0)

SessionParts = list[SessionPart]


def identify(parts: Sequence[SessionPart], entries: Sequence[Entry]) -> tuple[list[SessionPart], list[Entry]]:
    """The same, each with a session ID. That of a format-1 session is the key of its first part."""
    claimed = {key: entry.session_id for entry in entries for key in entry.part_keys}
    has_files = {part.session_id or claimed.get(part.key) for part in parts} - {None}
    known_parts = [part for part in parts if part.session_id]
    known_entries = [entry for entry in entries if entry.session_id in has_files]
    # Both are by the person's first ID and their seed.
    open_parts = defaultdict(list)
    open_entries = defaultdict(list)
    for part in parts:
        if not part.session_id:
            open_parts[part.participant, part.seed].append(part)
    for entry in entries:
        if entry.session_id not in has_files:
            first_id = entry.former_ids[0] if entry.former_ids else entry.participant
            open_entries[first_id, entry.seed].append(entry)
    for person in dict.fromkeys([*open_parts, *open_entries]):
        found_parts, found_entries = _identify_namesakes(open_parts[person], open_entries[person], claimed)
        known_parts += found_parts
        known_entries += found_entries
    return known_parts, known_entries


def _identify_namesakes(
    parts: Sequence[SessionPart], entries: Sequence[Entry], claimed: dict[str, str]
) -> tuple[list[SessionPart], list[Entry]]:
    """`claimed` has the session ID of each part that an entry of format 2 lists."""
    distinct = list({part.key: part for part in parts}.values())
    stamped = [_stamped_by(entry, distinct) for entry in entries]
    chains = _chains([part for part in distinct if part.key not in claimed], entries, stamped)
    chain_of = {part.key: chain for chain in chains for part in chain}
    ids = {part.key: claimed.get(part.key) or chain_of[part.key][0].key for part in distinct}
    unlisted = [chain for chain in chains if not any(part in stamped for part in chain)]
    identified = []
    for entry, part in zip(entries, stamped, strict=True):
        chain = chain_of.get(part.key, []) if part else _lacking_its_last(entry, unlisted)
        if entry.session_id:
            ids |= {one.key: entry.session_id for one in chain}
        elif part:
            entry = replace(entry, session_id=ids[part.key], parts=part.number)
        elif chain:
            entry = replace(entry, session_id=ids[chain[0].key], parts=chain[-1].number + 1)
        else:
            entry = replace(entry, session_id=key_of(entry))
        identified.append(replace(entry, part_keys=[one.key for one in chain] or entry.part_keys))
    return [replace(part, session_id=ids[part.key]) for part in parts], identified


def _stamped_by(entry: Entry, parts: Sequence[SessionPart]) -> SessionPart | None:
    """The part that was the latest when this entry was written."""
    lags_s = {part: part.started_s - entry.started_s for part in parts if part.started_s}
    near = [part for part, lag_s in lags_s.items() if _LAG_S[0] < lag_s < _LAG_S[1]]
    return min(near, key=lambda part: abs(lags_s[part]), default=None)


def _lacking_its_last(entry: Entry, chains: Sequence[SessionParts]) -> SessionParts:
    """For an entry whose latest part is not there: the one unfinished session that it can continue."""
    possible = [
        chain
        for chain in chains
        if chain[-1].status not in FINISHED and (chain[-1].started_s or 0) < entry.started_s
    ]
    return possible[0] if len(possible) == 1 and not entry.session_id else []


def _chains(
    parts: Sequence[SessionPart], entries: Sequence[Entry], stamped: Sequence[SessionPart | None]
) -> list[SessionParts]:
    """A later part joins the one session that it can continue. In doubt it stays alone, and is reported."""
    times_s = [part.started_s if part else one.started_s for one, part in zip(entries, stamped, strict=True)]
    known_until_s = max(filter(None, times_s), default=0)
    chains: list[SessionParts] = []
    for part in sorted(parts, key=lambda part: (part.number, part.started_s or 0)):
        possible = [chain for chain in chains if _can_follow(chain[-1], part)]
        if (part.started_s or 0) > known_until_s:  # an entry would have been stamped again on resuming
            possible = [chain for chain in possible if chain[-1] not in stamped]
        if len(possible) > 1:
            possible = [chain for chain in possible if _rig(chain[-1]) == _rig(part)]
        if len(possible) == 1:
            possible[0].append(part)
        else:
            chains.append([part])
    return chains


def _can_follow(last: SessionPart, part: SessionPart) -> bool:
    if last.number >= part.number:
        return False
    if last.started_s is None or part.started_s is None:  # not run by adgaze, so the ID is all there is
        return True
    if last.started_s > part.started_s or last.status in FINISHED:
        return False
    before, after = (read_session(one.path, ["events"]) for one in (last, part))
    if last.number + 1 < part.number or before.trials.empty or after.trials.empty:
        return True
    stopped = before.trials.iloc[-1]
    first = after.trials["trial"].iloc[0]
    if stopped["outcome"] == "interrupted" and after.events("study_changed").empty:
        return first == stopped["trial"]
    return first not in set(before.trials["trial"][before.trials["outcome"] != "interrupted"])


def _rig(part: SessionPart) -> str | None:
    return read_session(part.path, tables=()).documents.get("rig.toml")
