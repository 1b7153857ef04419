import os
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.submit import settings
from tests.support import ROOT

pytestmark = pytest.mark.system
# Parses the arguments with TIRA's real grammar, and stops before anything is sent.
PARSING_CLIENT = """#!{python}
import sys
from tira.tira_cli import parse_args
arguments = parse_args()
print(sys.argv[1], arguments.task, getattr(arguments, "dry_run", "-"))
sys.exit({status})
"""


def submit(folder, status):
    client = folder / "tira-cli"
    client.write_text(PARSING_CLIENT.format(python=Path(os.environ["TIRA_BIN"], "python"), status=status))
    client.chmod(0o755)
    result = subprocess.run(
        [sys.executable, ROOT / "scripts/submit.py", "--year", "2026"],
        env=os.environ | {"PATH": str(folder)},
        stdout=subprocess.PIPE,
        text=True,
    )
    return result.stdout.splitlines()


def test_tiras_client_takes_our_flags_and_the_dry_run_comes_first(tmp_path):
    task = settings("2026")["task_id"]
    assert task.endswith("2026") and '"' not in settings()["command"]
    calls = [f"code-submission {task} True", f"verify-installation {task} -", f"code-submission {task} False"]
    assert submit(tmp_path, status=0) == calls
    assert submit(tmp_path, status=1) == calls[:1]
