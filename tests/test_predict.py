import gzip
import json
import shutil

import pytest

from tests.support import EXAMPLES, HUMAN, MACHINE, cli, read, write

PAIRS = EXAMPLES / "pairs/dataset.jsonl"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_pairs_give_is_human_and_texts_give_label_in_input_order(detector, tmp_path, out, capsys):
    rows = [{"id": "b", "text1": MACHINE, "text2": HUMAN, "extra": [1]}, {"id": "a", "text": HUMAN}]
    assert cli("predict", write(tmp_path / "in.jsonl", rows), out, "--details", tmp_path / "details.jsonl") == 0
    pair, single = detector.compare(MACHINE, HUMAN), detector.score(HUMAN)
    assert read(out / "predictions.jsonl") == [
        {"id": "b", "is_human": pair.is_human},
        {"id": "a", "label": single.probability},
    ]
    details = read(tmp_path / "details.jsonl")[0]
    assert (details["probabilities"], details["method"], details["reason"]) == (
        list(pair.probabilities),
        pair.method,
        pair.reason,
    )
    assert [path.name for path in out.iterdir()] == ["predictions.jsonl"]
    assert "Scored 2 cases" in capsys.readouterr().err


def test_tiras_variables_stand_in_for_the_arguments(out, monkeypatch):
    monkeypatch.setenv("inputDataset", str(PAIRS.parent))
    monkeypatch.setenv("outputDir", str(out))
    assert cli("predict") == 0
    assert [row["id"] for row in read(out / "predictions.jsonl")] == [row["id"] for row in read(PAIRS)]


def test_a_folders_dataset_is_never_a_truth_file(tmp_path, out, capsys):
    for name in ("truth.jsonl", "pan-truth.jsonl", "._mine.jsonl", "mine.jsonl"):
        write(tmp_path / name, [{"id": name, "text": ""}])
    assert cli("predict", tmp_path, out) == 0
    assert read(out / "predictions.jsonl")[0]["id"] == "mine.jsonl"
    write(tmp_path / "other.jsonl", [])
    assert cli("predict", tmp_path, out) == 2
    assert "several datasets (mine.jsonl, other.jsonl)" in capsys.readouterr().err
    write(tmp_path / "dataset.jsonl", [{"id": "first", "text": ""}])
    assert cli("predict", tmp_path, out) == 0
    assert read(out / "predictions.jsonl")[0]["id"] == "first"


def test_a_file_as_windows_saves_it_scores_the_same(tmp_path, out):
    lines = [
        json.dumps(row | {"text1": row["text1"].replace(" ", "\u2028", 1).replace(" ", "\x85", 1)}, ensure_ascii=False)
        for row in read(PAIRS)
    ]
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(("\ufeff" + "\r\n\r\n".join(lines)).encode()))
    assert cli("predict", tmp_path, out) == cli("predict", PAIRS, tmp_path / "clean") == 0
    assert read(out / "predictions.jsonl") == read(tmp_path / "clean/predictions.jsonl")


def test_ids_come_back_exactly_and_repeats_are_reported(tmp_path, out, capsys):
    ids = ["7", '"007"', "1.10", "1e3", "123456789012345678901234567890", '"\\ud800"', '""', "7"]
    (tmp_path / "in.jsonl").write_text("".join(f'{{"id": {each}, "text": null}}\n' for each in ids))
    assert cli("predict", tmp_path, out) == 0
    assert (out / "predictions.jsonl").read_text().splitlines() == [f'{{"id": {each}, "label": 0.5}}' for each in ids]
    assert "line 8: the id 7 is repeated" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"id": 5, "text": "cut', "broken JSON"),
        (b'{"id": 5, "text": "caf\xe9"}', "not valid UTF-8"),
        (b"[" * 100_000, "the JSON is nested too deeply"),
        (b'{"text": "x"}', "no 'id'"),
        (b'{"id": NaN, "text": "x"}', "'id' must be a string or a number"),
        (b"[1]", "not a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_the_others_are_scored(tmp_path, out, capsys, line, cause):
    (tmp_path / "in.jsonl").write_bytes(b'{"id": 1, "text": ""}\n' + line + b'\n{"id": 3, "text": ""}\n')
    assert cli("predict", tmp_path, out) == 1
    assert f"in.jsonl, line 2: {cause}" in capsys.readouterr().err
    assert [row["id"] for row in read(out / "predictions.jsonl")] == [1, 3]


def test_a_case_without_texts_suits_either_evaluator_and_messages_are_capped(tmp_path, out, capsys):
    assert (
        cli("predict", write(tmp_path / "in.jsonl", [{"id": number, "Text": "x"} for number in range(500)]), out) == 1
    )
    assert read(out / "predictions.jsonl")[-1] == {"id": 499, "is_human": 0.5, "label": 0.5}
    messages = capsys.readouterr().err.splitlines()
    assert len(messages) < 25 and "500 errors" in messages[-1]


def test_an_archive_cut_short_keeps_the_cases_before_the_cut(tmp_path, out, capsys):
    packed = gzip.compress("".join(f'{{"id": {number}, "text": ""}}\n' for number in range(5000)).encode())
    (tmp_path / "in.jsonl.gz").write_bytes(packed[: len(packed) // 2])
    assert cli("predict", tmp_path, out) == 1
    assert len(read(out / "predictions.jsonl")) > 1000 and "cannot read" in capsys.readouterr().err


def test_each_early_failure_gets_one_line_and_loses_nothing(tmp_path, out, capsys):
    earlier = write(out / "predictions.jsonl", [{"id": 1, "text": "kept"}])
    wide = tmp_path / "wide.jsonl"
    wide.write_text(PAIRS.read_text(encoding="utf-8"), encoding="utf-16")
    copy = shutil.copy(PAIRS, tmp_path)
    failures = {
        "no such file": [tmp_path / "absent", out],
        "holds no case": [write(tmp_path / "empty.jsonl", []), out],
        "UTF-16": [wide, out],
        "not a folder": [PAIRS, wide],
        "will not be overwritten": [earlier, out],
        "is an input": [copy, out, "--details", copy],
        "no model folder": [PAIRS, out, "--model", tmp_path],
    }
    for cause, arguments in failures.items():
        assert cli("predict", *arguments) == 2
        (message,) = capsys.readouterr().err.splitlines()
        assert cause in message
    assert read(earlier) == [{"id": 1, "text": "kept"}]


def test_the_output_folder_may_be_the_input_folder(tmp_path):
    write(tmp_path / "mine.jsonl", read(PAIRS))
    assert cli("predict", tmp_path, tmp_path) == cli("predict", tmp_path, tmp_path) == 0
    assert read(tmp_path / "mine.jsonl") == read(PAIRS)
