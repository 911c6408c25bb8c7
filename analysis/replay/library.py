"""Everything that can be replayed from a study, or from one session file."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

from ...configs.model import parse_toml
from ...configs.regions import Regions
from ...configs.study import Study, StudyConfig, load_study
from ...core.errors import UserError, suggest
from ...core.session import is_session_file, read_session
from ...core.words import with_ellipsis
from ...stimuli.catalogue import Catalogue
from ...stimuli.ids import block_prefix
from ...stimuli.shown.earlier import study_regions
from ..study.exclusion_messages import nobody_left
from ..study.person import Person, shown_study
from ..study.sessions import find_participants
from .audience import Audience
from .clip import Clip, ListedClip
from .everyone import everyone_entries
from .one import person_entries
from .pictures import PictureCache
from .viewings import FilmChoice

EVERYONE = ""


class _Outlined(Person):
    """Someone whose stimuli are not at hand."""

    def _fit_imported_stimuli(self) -> None:
        """The area that each was fitted into has to do."""


class Library:
    def __init__(
        self,
        source: Study | str | Path,
        simulated: bool = False,
        earlier: "Library | None" = None,
        film: FilmChoice | None = None,
    ) -> None:
        """`earlier` is of the same study before it changed, and saves reading its people again.

        With `film`, only the clip that it chooses can be built for everyone.
        """
        self._film = film
        self.notes: list[str] = []
        self.audience: Audience | None = None
        self.pooled = isinstance(source, Study) or not is_session_file(Path(source))
        if isinstance(source, Study):
            self._open_study(source, earlier)
        elif self.pooled:
            self._open_study(load_study(source, simulated=simulated, need_files=False), earlier)
        else:
            self._open_file(Path(source).resolve())
        self.entries: Callable[[str], list[ListedClip]] = lru_cache(4)(self._entries)
        self.plain_clip: Callable[[str, str], Clip] = lru_cache(4)(self._plain_clip)

    def _open_study(self, study: Study, earlier: "Library | None") -> None:
        study = shown_study(study)
        self.study = study
        self.regions = _regions(study)
        self.pictures = PictureCache(study)
        self.people, problems = find_participants(study)
        self.notes += [f"Left out: {problem}" for problem in problems]
        if not self.people:
            raise nobody_left(study, "to replay", problems)
        known = earlier.audience if earlier else None
        self.audience = Audience(study, self.people, self.regions, known, self._film)

    def _open_file(self, path: Path) -> None:
        session = read_session(path, tables=())
        name = session.participant or path.stem
        simulated = session.attrs.get("origin") == "simulated"
        above = [one.parent for one in path.parents[:2] if one.name in ("sessions", "simulated")]
        if above and (above[0] / "study.toml").is_file():
            self.study = shown_study(load_study(above[0], simulated=simulated, need_files=False))
            self.regions = _regions(self.study)
            self.pictures = PictureCache(self.study)
            # By path, since a person may have been given another ID than the one in their file.
            people = find_participants(self.study)[0]
            self.people = {who: parts for who, parts in people.items() if path in parts} or {name: [path]}
            return

        def recorded(document: str, model: type):
            return parse_toml(session.documents[document], model, path.with_name(document), need_files=False)

        known = session.documents
        config = recorded("study.toml", StudyConfig) if "study.toml" in known else None
        self.study = Study(path.parent, config or StudyConfig.model_construct(title=path.name), simulated)
        self.regions = recorded("regions.toml", Regions) if "regions.toml" in known else Regions()
        self.people = {name: [path]}
        self.pictures = PictureCache(None)
        self.notes.append(
            f"{path.name} is in no study, so stimuli are drawn as outlines. For pictures, put it in the "
            f"{self.study.sessions_folder.name} folder beside its study.toml."
        )

    @cached_property
    def _everyone(self) -> list[ListedClip]:
        return everyone_entries(self.study, self.regions, self.audience.viewings() if self.audience else [])

    def _entries(self, who: str) -> list[ListedClip]:
        if who == EVERYONE and self.pooled:
            return self._everyone
        if who not in self.people:
            raise UserError(f"There is no session of '{who}'. {suggest(who, self.people)}")
        kind = Person if self.pictures.study else _Outlined
        try:
            person = kind(self.study, self.people[who], self.regions)
        except (UserError, OSError):  # a file that is damaged fails again
            person = _Outlined(self.study, self.people[who], self.regions)
        return person_entries(person)

    def choose(self, participant: str = "", trial: str = "", stimulus: str = "") -> tuple[str, ListedClip]:
        """Whose clip, and the first that has this name and shows this stimulus."""
        who = participant or (EVERYONE if self.pooled else next(iter(self.people)))
        if who == EVERYONE and not self._everyone:
            if trial or stimulus:
                raise UserError(
                    "Nobody has gaze that the study's rules allow. Name one person.",
                    arguments=["participant"],
                )
            who = next(iter(self.people))
        entries = self.entries(who)
        whose = f"{who}'s session has" if who else "Everyone's replay has"
        if trial:
            names = [one.name for one in entries]
            if trial not in names:
                raise UserError(f"{whose} no trial '{trial}'. {suggest(trial, names)}")
            entries = [one for one in entries if one.name == trial]
        showing = [one for one in entries if not stimulus or _shows(one, stimulus)]
        if not showing:
            names = dict.fromkeys(name for one in entries for name in one.stimuli)
            where = f" in {trial}" if trial else ""
            raise UserError(f"{whose} no stimulus '{stimulus}'{where}. {suggest(stimulus, names)}")
        return who, showing[0]

    def _plain_clip(self, who: str, name: str) -> Clip:
        return self.choose(who, name)[1].build()

    def shares_curve(self, who: str, clip: Clip) -> bool:
        """One person's video is shown with the dispersion curve of everyone in the same viewing."""
        return bool(who) and self.pooled and len(clip.sounds) == 1

    def clip(self, who: str, name: str) -> Clip:
        """Unlike `plain_clip`, it may have to read everyone's sessions for one person's clip."""
        clip = self.plain_clip(who, name)
        entry = self.choose(who, name)[1]
        if self.shares_curve(who, clip):
            for pooled in self._everyone:
                if (pooled.part, pooled.stimuli) == (entry.part, entry.stimuli):
                    charts = self.plain_clip(EVERYONE, pooled.name).charts
                    if "dispersion" in charts:
                        clip.charts["dispersion"] = charts["dispersion"]
        return clip

    @cached_property
    def _changed(self) -> list[str]:
        """Stimulus files that are no longer the ones that were shown, and of which no copy was kept."""
        lost = shown_study(self.study).changes.lost if self.pictures.study else set()
        return sorted(name for name in lost if (self.study.folder / name).is_file())

    def notes_on(self, clip: Clip) -> list[str]:
        """What the viewer should know. It covers the pictures that have been drawn so far."""
        missing = [f"'{name}' is drawn as an outline. {why}" for name, why in self.pictures.missing.items()]
        unread = [f"Left out: {problem}" for problem in self.audience.problems] if self.audience else []
        notes = [*self.notes, *unread, *clip.notes, *missing[-3:]]
        if changed := with_ellipsis(self._changed, 5, "…"):
            notes.append(
                f"Changed since it was shown, so gaze may lie over another picture than was seen: {changed}."
            )
        return notes


def _shows(entry: ListedClip, stimulus: str) -> bool:
    """By its id or, as people know it, without its block before it."""
    prefix = block_prefix(entry.part.block) if entry.part else ""
    return bool({stimulus, prefix + stimulus} & {*entry.stimuli, entry.topic})


def _regions(study: Study) -> Regions:
    marked = study_regions(study)
    try:
        return Catalogue(study, marked).regions
    except (UserError, OSError):  # gaze is still shown, over outlines
        return marked
