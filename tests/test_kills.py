import resource
import signal
import subprocess

import pytest

from tests import made_up
from tests.support import PREDICTOR, TINY_MODEL, cli, read, wait_for, write

CASES = 3000


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    rows = [
        {"id": number, "text1": made_up.text(0, number), "text2": made_up.text(1, number)} for number in range(CASES)
    ]
    return write(tmp_path_factory.mktemp("kills") / "dataset.jsonl", rows)


@pytest.fixture(scope="module")
def complete(dataset):
    cli(*command(dataset, dataset.parent / "complete"))
    return read(dataset.parent / "complete/predictions.jsonl")


def command(dataset, out):
    return ["predict", dataset, out, "--model", TINY_MODEL, "--threads", "1", "--details", out / "details.txt"]


def interrupt(dataset, out, how=signal.SIGKILL):
    journal = out / ".predictor-answers"
    with subprocess.Popen([*PREDICTOR, *command(dataset, out)], stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: journal.exists() and journal.stat().st_size > 30_000)
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_killed_run_leaves_its_cases_so_far_and_goes_on(dataset, complete, tmp_path, capsys, how):
    interrupt(dataset, tmp_path, how)
    so_far = read(tmp_path / "predictions.jsonl")
    assert 0 < len(so_far) < CASES and so_far == complete[: len(so_far)]
    assert [path.name for path in tmp_path.iterdir() if path.name.endswith(".jsonl")] == ["predictions.jsonl"]
    with (tmp_path / ".predictor-answers").open("a") as journal:
        journal.write('{"id": 99, "is_hu')
    assert cli(*command(dataset, tmp_path)) == 0
    assert "Going on after" in capsys.readouterr().err
    assert read(tmp_path / "predictions.jsonl") == complete
    assert [row["id"] for row in read(tmp_path / "details.txt")] == list(range(CASES))


def test_a_killed_run_keeps_an_earlier_result_and_another_input_starts_afresh(dataset, complete, tmp_path):
    out = tmp_path / "out"
    earlier = write(out / "predictions.jsonl", [{"id": "earlier", "is_human": 0.1}])
    interrupt(dataset, out)
    assert read(earlier) == [{"id": "earlier", "is_human": 0.1}]
    assert cli(*command(write(tmp_path / "other.jsonl", read(dataset)[-2:]), out)) == 0
    assert read(earlier) == complete[-2:]


def test_a_write_that_fails_midway_gets_one_line_and_tears_nothing(dataset, complete, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    result = subprocess.run(
        [*PREDICTOR, *command(dataset, tmp_path)], capture_output=True, text=True, preexec_fn=small_disk
    )
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2 and "too large" in message
    so_far = read(tmp_path / "predictions.jsonl")
    assert so_far == complete[: len(so_far)]


def test_two_runs_cannot_share_an_output_folder(dataset, tmp_path, capsys):
    with subprocess.Popen([*PREDICTOR, *command(dataset, tmp_path)]) as first:
        wait_for((tmp_path / "predictions.jsonl").exists)
        first.send_signal(signal.SIGSTOP)
        status = cli(*command(dataset, tmp_path))
        first.kill()
    assert status == 2 and "another run" in capsys.readouterr().err
