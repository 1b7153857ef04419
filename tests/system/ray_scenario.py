"""Scores shards on a two-node Ray cluster and kills a worker midway. Runs inside its own namespaces."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from ray.cluster_utils import Cluster

from tests.support import PREDICTOR, wait_for


def scoring_workers():
    """The PID namespace is ours, so these are all processes that this script started."""
    titles = subprocess.run(["ps", "-eo", "pid,args"], capture_output=True, text=True, check=True).stdout
    return [int(line.split()[0]) for line in titles.splitlines() if "ray::" in line and "_Worker" in line]


def main(shards, out):
    node = {"num_cpus": 1, "object_store_memory": 200 * 2**20, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    cluster.add_node(**node)
    answers = out / "predictions.jsonl"
    with subprocess.Popen([*PREDICTOR, "predict", shards, out, "--ray", cluster.address]) as run:
        wait_for(
            lambda: (
                run.poll() is not None or (answers.exists() and answers.stat().st_size and len(scoring_workers()) == 2)
            ),
            400,
        )
        os.kill(scoring_workers()[0], signal.SIGKILL)
        print(f"killed a worker after {len(answers.read_text().splitlines())} cases", flush=True)
    cluster.shutdown()
    return run.returncode


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
