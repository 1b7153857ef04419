import os
import re
import subprocess
import sys

import pytest

from tests import made_up
from tests.support import ROOT, cli, read, write

pytestmark = pytest.mark.system
SHARDS, CASES_PER_SHARD = 12, 100


def test_a_cluster_that_loses_a_worker_gives_the_local_scores(tmp_path):
    rows = [
        {"id": number, "text1": made_up.text(0, number), "text2": made_up.text(1, number)}
        for number in range(SHARDS * CASES_PER_SHARD)
    ]
    rows[5] = {"id": "odd", "text": "\ud800"}
    for shard in range(SHARDS):
        write(tmp_path / f"shards/{shard:02}.jsonl", rows[shard * CASES_PER_SHARD :][:CASES_PER_SHARD])
    # Only loopback: Ray otherwise looks for outside addresses.
    isolated = [
        "unshare",
        "--net",
        "--pid",
        "--mount-proc",
        "--kill-child",
        "sh",
        "-c",
        'ip link set lo up && "$@"',
        "sh",
    ]
    scenario = [sys.executable, "-m", "tests.system.ray_scenario", tmp_path / "shards", tmp_path / "ray"]
    result = subprocess.run(
        [*isolated, *scenario],
        cwd=ROOT,
        env=os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "HOME": str(tmp_path)},
        stdout=subprocess.PIPE,
        text=True,
        timeout=900,
        check=True,
    )
    assert 0 < int(re.search(r"killed a worker after (\d+)", result.stdout)[1]) < len(rows) - 2 * CASES_PER_SHARD
    assert cli("predict", write(tmp_path / "all.jsonl", rows), tmp_path / "local") == 0
    assert read(tmp_path / "ray/predictions.jsonl") == read(tmp_path / "local/predictions.jsonl")
