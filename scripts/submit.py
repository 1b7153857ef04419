"""Submits the checkout to TIRA with the settings in tira.yml, after a dry run."""

import argparse
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parent.parent


def settings(year: str = "") -> dict[str, str]:
    stored = yaml.safe_load((ROOT / "tira.yml").read_text(encoding="utf-8"))
    others = {str(key): value for key, value in stored.pop("other_years").items()}
    if year and year not in others and not stored["task_id"].endswith(f"-{year}"):
        sys.exit(f"tira.yml has no task for the year {year}")
    return stored | others.get(year, {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--year", default="")
    chosen = settings(parser.parse_args().year)
    upload = ["tira-cli", "code-submission", "--path", str(ROOT), "--task", chosen["task_id"]]
    upload += ["--dataset", chosen["dataset_id"], "--command", chosen["command"]]
    for command in ([*upload, "--dry-run"], ["tira-cli", "verify-installation", "--task", chosen["task_id"]], upload):
        if status := subprocess.call(command):
            sys.exit(status)


if __name__ == "__main__":
    main()
