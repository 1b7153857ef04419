import gzip
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor import InputError, records
from predictor.records import Problem, Record, read_csv, read_jsonl

objects = st.lists(st.dictionaries(st.text(max_size=5), st.text() | st.integers() | st.none(), max_size=3), max_size=5)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("records")


@given(
    objects,
    st.sampled_from(["\n", "\r\n", "\r", "\n\n", "\n \n"]),
    st.sampled_from(["", "\ufeff"]),
    st.booleans(),
    st.booleans(),
)
def test_objects_come_back_however_the_file_was_saved(scratch, rows, newline, mark, escaped, packed):
    data = (mark + newline.join(json.dumps(row, ensure_ascii=escaped) for row in rows)).encode()
    path = scratch / ("rows.jsonl.gz" if packed else "rows.jsonl")
    path.write_bytes(gzip.compress(data) if packed else data)
    assert [record.fields for record in read_jsonl(path)] == rows


@given(st.binary())
def test_any_bytes_cost_only_their_own_lines(scratch, junk):
    path = scratch / "junk.jsonl"
    path.write_bytes(b'{"id": 1}\n' + junk + b'\n{"id": 2}')
    first, *_, last = read_jsonl(path)
    assert (first.fields, last.fields) == ({"id": 1}, {"id": 2})


def test_a_line_over_the_limit_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "LINE_LIMIT", 1000)
    path = tmp_path / "long.jsonl"
    path.write_text('{"text": "' + "a" * 30_000_000 + '"}\n{"id": 2}\n')
    tracemalloc.start()
    refused, kept = read_jsonl(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "longer than the limit" in refused.cause
    assert (kept.line, kept.fields) == (2, {"id": 2})
    assert peak < 10_000_000


@pytest.mark.parametrize(
    "content",
    [
        'text,label\n"One, two; ""three""\nfour",1\n',
        '\ufeff Text ;LABEL\r\n"One, two; ""three""\nfour";1\r\n;\r\n',
        'Essays of class 7\n\ntext\tlabel\n"One, two; ""three""\nfour"\t1',
        'sep=;\ntext;label\n"One, two; ""three""\nfour"; 1\n',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode())
    assert [row.fields for row in read_csv(path, "text")] == [{"text": 'One, two; "three"\nfour', "label": "1"}]


def test_csv_faults_name_their_line(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b'text,label\nan unquoted, comma,1\ncaf\xe9,0\nfine,1\n"never closed,0\n')
    assert [(type(row), row.line) for row in read_csv(path, "text")] == [
        (Problem, 2),
        (Problem, 3),
        (Record, 4),
        (Problem, 5),
    ]
    with pytest.raises(InputError, match="no column is named 'essay'"):
        list(read_csv(path, "essay"))
