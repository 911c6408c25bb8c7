"""The replay page, for scripts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...configs.study import Study


@contextmanager
def replay_view(
    source: Study | str | Path,
    *,
    participant: str = "",
    trial: str = "",
    stimulus: str = "",
    attention: bool = False,
    regions: bool = False,
    simulated: bool = False,
) -> Iterator[str]:
    """Serve the replay page, and yield its address. The arguments, as in `export_mp4`, say how it opens."""
    # The one place where analysis calls on the studio: scripts find this function among the analyses.
    from ...studio.replay.opening import Start, serving_alone
    from ...studio.server import Studio

    start = Start(participant, trial, stimulus, attention, regions, simulated)
    with serving_alone(Studio(), source, start) as address:
        yield address
