import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adgaze.acquisition.gazepoint.messages import MAX_MESSAGE_BYTES, Message, Parser

NAMES = st.from_regex(r"[A-Z][A-Z0-9_]{0,8}", fullmatch=True)
VALUES = st.dictionaries(NAMES, st.integers(-(10**8), 10**8).map(lambda value: value / 10**5), min_size=1)
# Anything but a whole element: noise, the start of one that was cut off, and one that is too long.
RUBBISH = st.binary(max_size=30).map(lambda data: data.replace(b">", b"")) | st.sampled_from(
    [b'<REC CNT="1" LPOGX="0.', b'<REC X="' + b"1" * MAX_MESSAGE_BYTES + b'" />']
)


@given(
    st.lists(st.tuples(RUBBISH, VALUES, st.sampled_from(".,"), st.sampled_from(["\r\n", "\n", ""]))),
    st.data(),
)
def test_every_record_is_read_wherever_the_stream_is_cut_and_whatever_lies_between(parts, data):
    stream = b""
    for rubbish, values, point, ending in parts:
        fields = " ".join(f'{name}="{value:.5f}"'.replace(".", point) for name, value in values.items())
        stream += rubbish + f"<REC {fields} />{ending}".encode()
    cuts = sorted([0, len(stream), *data.draw(st.lists(st.integers(0, len(stream))))])
    parser = Parser()
    messages = [one for start, end in itertools.pairwise(cuts) for one in parser.feed(stream[start:end])]
    assert [{name: one.number(name) for name in one.fields} for one in messages] == [
        part[1] for part in parts
    ]


def test_the_liberties_of_the_manual_are_read():
    messages = Parser().feed(
        b'<CAL ID=" CALIB_RESULT" LY1="0.50279 LV1="1" RY1="0.50870 RV1="0" />\r\n'
        b'<UPDATE ACTIVE_ID="1" WIDTH ="1920" >\r\n<REC KB=" " USER="caf\xe9 au lait" CNT="3"/>'
    )
    assert messages == [
        ("CAL", {"ID": "CALIB_RESULT", "LY1": "0.50279", "LV1": "1", "RY1": "0.50870", "RV1": "0"}),
        ("UPDATE", {"ACTIVE_ID": "1", "WIDTH": "1920"}),
        ("REC", {"KB": "", "USER": "café au lait", "CNT": "3"}),
    ]


@pytest.mark.parametrize("text", ["", "-1.#IND0", "-nan(ind)", "inf", "1e999", "1,2,3"])
def test_what_is_no_finite_number_is_missing(text):
    assert math.isnan(Message("REC", {"X": text}).number("X"))


def test_a_message_that_never_ends_is_not_kept():
    parser = Parser()
    parser.feed(b'<REC X="')
    for _ in range(100):
        assert parser.feed(b"1" * 65536) == []
    assert parser._unfinished == b""
    assert parser.feed(b'" /><REC CNT="2" />') == [("REC", {"CNT": "2"})]
