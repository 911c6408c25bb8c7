"""Web studies for tests, all sharing one set of example content."""

import shutil
from dataclasses import replace
from functools import cache

import tomli_w

from adgaze.configs.study import load_study
from adgaze.experiment.new_study import init_study


@cache
def example(scratch):
    return init_study(scratch / "web-example", "web")


def web_study(tmp_path_factory, articles=None, **web):
    """A copy of the example with this `[web]` table, and with only the named articles if any are named."""
    folder = tmp_path_factory.mktemp("web") / "study"
    shutil.copytree(example(tmp_path_factory.getbasetemp()), folder)
    for path in (folder / "stimuli/articles").glob("*.toml"):
        if articles and path.stem not in articles:
            path.unlink()
    return with_web(folder, **web)


def with_web(folder, **web):
    table = {"articles": "stimuli/articles", "creatives": "stimuli/creatives", **web}
    (folder / "study.toml").write_text(tomli_w.dumps({"web": table}), "utf-8")
    return replace(load_study(folder), simulated=True)
