"""Builds the Dockerfile and runs it as TIRA does: with Docker where an engine runs, else with buildah."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.submit import settings
from tests.support import EXAMPLES, ROOT, evaluate_pairs, read

pytestmark = pytest.mark.system
IMAGE = "localhost/predictor:test"
STAND_IN_BASE = "localhost/predictor-base:bookworm"
CHECK_FORMAT = """
import sys, pathlib, tira.check_format as tira
status, message = tira.check_format(pathlib.Path(sys.argv[1]), "*.jsonl", {"required_fields": ["id", sys.argv[2]]})
sys.exit(None if status == tira._fmt.OK else message)
"""


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def succeeds(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


class Docker:
    def __init__(self):
        output("docker", "build", "--tag", IMAGE, ROOT)
        self.config = json.loads(output("docker", "inspect", IMAGE))[0]["Config"]

    def run(self, options, command):
        return output(
            "docker",
            "run",
            "--rm",
            "--network",
            "none",
            "--read-only",
            *options,
            "--entrypoint",
            command[0],
            IMAGE,
            *command[1:],
        )


class Buildah:
    def __init__(self, scratch):
        if not succeeds("buildah", "inspect", "--type", "image", STAND_IN_BASE):
            mirror = output("apt-get", "indextargets", "--format", "$(REPO_URI)", "Codename: bookworm").split()[0]
            packages = "--include=python3,python3-venv,python3-pip,ca-certificates"
            output("debootstrap", "--variant=minbase", packages, "bookworm", scratch / "root", mirror)
            output("tar", "-C", scratch / "root", "--exclude=*.deb", "-cf", scratch / "root.tar", ".")
            output("podman", "import", scratch / "root.tar", STAND_IN_BASE)
        wheels = scratch / "wheels"
        output(
            sys.executable,
            "-m",
            "pip",
            "download",
            "--quiet",
            "--dest",
            wheels,
            "-r",
            ROOT / "requirements.lock",
            "hatchling",
        )
        arguments = [
            f"--build-arg={each}" for each in (f"BASE={STAND_IN_BASE}", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=/wheels")
        ]
        output(
            "buildah", "build", "--isolation", "chroot", *arguments, "-v", f"{wheels}:/wheels:ro", "--tag", IMAGE, ROOT
        )
        self.config = json.loads(output("buildah", "inspect", "--type", "image", IMAGE))["OCIv1"]["config"]
        self.container = output("buildah", "from", IMAGE)

    def run(self, options, command):
        return output(
            "unshare",
            "--net",
            "buildah",
            "run",
            "--isolation",
            "chroot",
            *(o.replace("--workdir", "--workingdir") for o in options),
            self.container,
            "--",
            *command,
        )


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    if succeeds("docker", "info"):
        yield Docker()
        return
    built = Buildah(tmp_path_factory.mktemp("image"))
    yield built
    output("buildah", "rmi", "--force", IMAGE)


@pytest.fixture
def out(tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    folder.chmod(0o777)
    (folder / ".tira-dotfile").touch()
    return folder


def assert_tira_accepts(folder, key):
    assert succeeds(str(Path(os.environ["TIRA_BIN"], "python")), "-c", CHECK_FORMAT, folder, key)


def test_it_scores_with_no_arguments_and_no_network(image, out, tmp_path):
    image.run(
        ["-v", f"{EXAMPLES}/pairs:/input:ro", "-v", f"{out}:/output"], image.config["Entrypoint"] + image.config["Cmd"]
    )
    assert_tira_accepts(out, "is_human")
    assert (
        evaluate_pairs(out / "predictions.jsonl", EXAMPLES / "pairs/truth.jsonl", tmp_path / "evaluation")["mean"]
        > 0.95
    )


def test_it_runs_tiras_command_as_any_user_from_anywhere(image, out):
    # This user can write nowhere in the image, so the root is read-only under buildah too.
    options = [
        "-v",
        f"{EXAMPLES}/texts:/data/in:ro",
        "-v",
        f"{out}:/data/out",
        "--user",
        "4321:4321",
        "--workdir",
        "/usr",
    ]
    options += ["--env", "inputDataset=/data/in", "--env", "outputDir=/data/out"]
    options += ["-v", f"{EXAMPLES}/pairs:/tmp:ro", "-v", f"{EXAMPLES}/pairs:/var/tmp:ro"]
    image.run(options, ["sh", "-c", f"sleep .1; {settings()['command']}"])
    assert_tira_accepts(out, "label")
    assert [row["label"] > 0.5 for row in read(out / "predictions.jsonl")] == [False, True, False, True]


def test_other_commands_stay_reachable(image):
    table = image.run(
        ["-v", f"{EXAMPLES}/essays:/essays:ro"], [*image.config["Entrypoint"], "check", "/essays/libraries.md"]
    )
    assert table.splitlines()[1].startswith("machine")


def test_the_image_is_small_and_has_no_user_compiler_or_torch(image):
    assert not image.config.get("User")
    assert image.run([], ["sh", "-c", "command -v gcc cc; find /opt/predictor -maxdepth 4 -name 'torch*'"]) == ""
    megabytes = int(image.run([], ["du", "--summarize", "--one-file-system", "--block-size=MB", "/"]).split("MB")[0])
    print(f"The image unpacks to {megabytes} MB")
    assert 100 < megabytes < 1000
