import platform
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import EXAMPLES, PREDICTOR, ROOT, cli, read

pytestmark = pytest.mark.system


@pytest.fixture
def expected(tmp_path):
    cli("predict", EXAMPLES / "pairs", tmp_path / "expected", "--method", "t5")
    return read(tmp_path / "expected/predictions.jsonl")


def test_an_install_from_git_scores_offline_without_torch_or_any_socket(tmp_path, expected):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv/bin"
    subprocess.run(
        [programs / "pip", "install", "--quiet", "-c", ROOT / "requirements.lock", f"git+file://{ROOT}"], check=True
    )
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))
    assert list(tmp_path.glob("venv/lib/*/site-packages/predictor/py.typed"))
    home = tmp_path / "home"
    home.mkdir()
    traced = [shutil.which("unshare"), "--net", shutil.which("strace"), "-f", "-e", "trace=network", "-o", "trace"]
    # A bare environment, because some libraries turn their telemetry off when they see $CI.
    subprocess.run(
        [*traced, programs / "predictor", "predict", EXAMPLES / "pairs", "out", "--method", "t5"],
        cwd=tmp_path,
        env={"HOME": str(home)},
        check=True,
    )
    assert read(tmp_path / "out/predictions.jsonl") == expected
    assert not re.search("AF_INET", (tmp_path / "trace").read_text())
    assert not list(home.iterdir())


@pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX2 is x86")
def test_a_cpu_with_only_avx2_gives_the_same_answers(tmp_path, expected):
    subprocess.run(
        ["qemu-x86_64", "-cpu", "Haswell", *PREDICTOR, "predict", EXAMPLES / "pairs", tmp_path, "--method", "t5"],
        check=True,
    )
    scores = [row["is_human"] for row in read(tmp_path / "predictions.jsonl")]
    assert scores == pytest.approx([row["is_human"] for row in expected], abs=0.01)


def test_a_full_disk_is_named_before_any_work(tmp_path):
    fill = f'mount -t tmpfs -o size=16k none {tmp_path} && head -c 16384 /dev/zero > {tmp_path}/full && exec "$@"'
    result = subprocess.run(
        ["unshare", "--mount", "sh", "-c", fill, "sh", *PREDICTOR, "predict", EXAMPLES / "pairs", tmp_path],
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (2, f"error: cannot write to {tmp_path}: No space left on device\n")
