"""What the list of people says of each."""

import numpy as np
import pandas as pd

from adgaze.studio.results.people import people_with_data


def test_someone_with_nothing_but_the_time_shown_has_no_data():
    rows = [
        ("lost", "shown_s", 5, ""),
        ("lost", "dwell_s", np.nan, ""),
        ("tracked", "dwell_s", 0, ""),
        ("wrote", "comment", np.nan, "Fine"),
    ]
    measures = pd.DataFrame(rows, columns=["participant", "measure", "value", "text"])
    assert people_with_data(measures) == {"tracked", "wrote"}
