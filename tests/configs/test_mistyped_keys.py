from pathlib import Path

import pytest

from adgaze.configs.model import parse_toml
from adgaze.configs.study import StudyConfig
from adgaze.core.errors import UserError

QUESTIONS = '[[blocks]]\nkind = "Questions"\n'
TEXT = QUESTIONS + '[[blocks.questions]]\nname = "why"\ntype = "text"\ntext = "Why?"\n'
STILLS = '[[blocks]]\nkind = "stills"\n'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (QUESTIONS + 'instructons = ""\nquestions = ["liking"]', "instructons. Did you mean 'instructions'?"),
        (QUESTIONS + 'name = "a b"\nquestions = ["liking"]', "blocks[1].name: 'a b' cannot"),
        (TEXT + "optinal = true", "blocks[1].questions[1].optinal. Did you mean 'optional'?"),
        (TEXT + 'codes = ["Velox"]', "blocks[1].questions[1].codes: should be a table in { }"),
        (STILLS + 'pictures = "a"\nviewings = 1', "blocks[1].viewings. Choose from"),
        (STILLS + r'pictures = "stimuli\new"', "write this path with /"),
    ],
)
def test_a_mistake_in_a_block_is_named_by_its_own_key(text, said):
    with pytest.raises(UserError) as error:
        parse_toml(text, StudyConfig, Path("study.toml"), need_files=False)
    assert said in str(error.value)
