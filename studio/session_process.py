"""The process of one session that the studio started."""

import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core.errors import as_user_error
from ..core.progress import report_to
from .sessions import read_state, write_state
from .wording import all_in_studio_words, in_studio_words

_WARNING = "Warning: "


def main(path: Path) -> None:
    sys.stdin.read()  # which ends once the studio has written the file
    if (state := read_state(path)) is None:
        return

    def tell(**changes: Any) -> None:
        if any(getattr(state, name) != value for name, value in changes.items()):
            vars(state).update(changes)
            # No trouble with this file is a reason to end a session. A later session's file is left alone.
            with suppress(OSError):
                if (written := read_state(path)) and written.process == state.process:
                    write_state(path, state)

    def warnings() -> list[str]:
        lines = path.with_suffix(".log").read_text("utf-8", errors="replace").splitlines()
        texts = [line.removeprefix(_WARNING) for line in lines if line.startswith(_WARNING)]
        return all_in_studio_words(texts, state.folder)

    report_to(lambda progress: tell(step="" if progress.done == progress.total else progress.step))
    try:
        from ..experiment.runner import run_session
        from ..experiment.session.outcome import outcome_of

        recording = run_session(
            state.folder, **state.request.model_dump(), console_opened=lambda address: tell(console=address)
        )
        tell(state="reviewing", console="", warnings=warnings())
        tell(state="over", outcome=asdict(outcome_of(state.folder, recording, state.request.short)))
    except Exception as error:
        if (mistake := as_user_error(error)) is None:
            raise
        words = in_studio_words(str(mistake), state.folder)
        tell(state="failed", console="", error=words, arguments=mistake.arguments)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
