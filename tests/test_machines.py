"""Machines that are unlike the developer's."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from euchre_env import EuchreError
from euchre_env.arena import evaluate
from euchre_env.support.system import require_memory

DEAL = "from euchre_env import GameBatch; print(GameBatch.deal('standard', 2, seed=0).seat)"


def test_a_machine_with_very_many_cores_evaluates(cli, monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 384)
    assert cli("eval", "simple", "--deals", 2)[0] == 0


def test_the_memory_limit_of_a_nested_cgroup_counts(monkeypatch, tmp_path):
    (job := tmp_path / "slurm/job_7/step_0").mkdir(parents=True)
    (job / "memory.max").write_text("max\n")
    (job.parent / "memory.max").write_text("1000000000\n")
    (tmp_path / "cgroup").write_text("0::/slurm/job_7/step_0\n")
    moved = {"/proc/self/cgroup": tmp_path / "cgroup", "/sys/fs/cgroup": tmp_path}
    monkeypatch.setattr(
        "euchre_env.support.system.Path", lambda first, *rest: Path(moved.get(first, first), *rest)
    )
    with pytest.raises(EuchreError, match=r"this machine has 1\.0"):
        require_memory(9 * 10**8, "That", "Use less.")


def test_a_disk_without_locks_is_named(monkeypatch, tmp_path):
    def fail(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("filelock.FileLock.acquire", fail)
    with pytest.raises(EuchreError, match=r"Cannot lock .* a disk that has locks"):
        evaluate("simple", deals=2, out=tmp_path / "out")


@pytest.mark.slow
def test_two_kinds_of_cpu_share_a_cache_and_a_full_one_does_no_harm(tmp_path):
    def run(before="", **variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | variables
        command = [sys.executable, "-c", before + DEAL]
        # pytest's stderr is a file, which a full disk would stop too.
        return subprocess.check_output(command, env=environment, stderr=subprocess.PIPE)

    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); "
    unkept, native = run(full), run()
    for index in tmp_path.rglob("*.nbi"):  # as when the two start at the same moment
        index.unlink()
    assert run(NUMBA_CPU_NAME="generic") == native == unkept
    assert len(list(tmp_path.rglob("*start_matches*.nbc"))) == 2
