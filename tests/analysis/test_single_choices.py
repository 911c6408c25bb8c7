"""`rank` and `scale` on a row for each choice."""

import numpy as np
import pytest

from adgaze.analysis.judgment.files import scale_file
from adgaze.analysis.preference.comparisons import read_comparisons
from adgaze.analysis.preference.ranking import rank_items
from adgaze.core.errors import UserError

# Oat is chosen three times in four.
TABLES = [
    "winner,loser\nOat,Rye\nOat,Rye\nRye,Oat\nOat,Rye\n",
    "Winner,Loser,Count\nOat,Rye,3\nRye,Oat,1\n",
    "a,b,chosen\nOat,Rye,Oat\nRye,Oat,Oat\nRye,Oat,tie\nOat,Rye,Tie\n",
    "a,b,choice\nOat,Rye,a\nRye,Oat,B\nRye,Oat,a\nOat,Rye,A\n",
]


def saved(folder, text):
    (folder / "choices.csv").write_text(text, encoding="utf-8")
    return folder / "choices.csv"


@pytest.mark.parametrize("text", TABLES)
def test_single_choices_are_ranked_and_scaled(tmp_path, text):
    path = saved(tmp_path, text)
    ability = rank_items(read_comparisons(path)).table.set_index("item").ability
    assert ability["Oat"] - ability["Rye"] == pytest.approx(np.log(3))
    scale = scale_file(path).table.set_index("item").scale
    assert scale["Oat"] - scale["Rye"] == pytest.approx(0.6745, abs=1e-4)


def test_items_called_a_and_b_are_neither_a_header_nor_sides(tmp_path):
    rows = "1,A,B\n1,B,C\n2,C,A\n2,A,B\n3,B,A\n3,A,C\n"
    ranking = rank_items(read_comparisons(saved(tmp_path, "participant,winner,loser\n" + rows)))
    assert (ranking.table["item"].iloc[0], set(ranking.table["item"])) == ("A", {"A", "B", "C"})
    with pytest.raises(UserError, match="It has 'who', 'best', 'worst'"):
        rank_items(read_comparisons(saved(tmp_path, "who,best,worst\n" + rows)))
    with pytest.raises(UserError, match="Row 3: chosen must be"):
        rank_items(read_comparisons(saved(tmp_path, "a,b,chosen\nB,A,A\nB,C,A\n")))


def test_the_winners_column_has_no_advantage(tmp_path):
    with pytest.raises(UserError, match="advantage"):
        rank_items(read_comparisons(saved(tmp_path, TABLES[0])), advantage=True)
