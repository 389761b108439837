"""A run's folder: choosing it, holding it, and the checkpoint inside it."""

import hashlib
import io
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import yaml
from filelock import FileLock

from euchre_env.agents.loading import POLICY_FILE, RUNS
from euchre_env.agents.neural.weights import read_policy
from euchre_env.errors import EuchreError
from euchre_env.support.files import hold, new_folder, numbered_folders, replacing, user_path
from euchre_env.support.migrations import FORMATS, Newer, upgraded

CHECKPOINT_FILE, CONFIG_FILE, REPORT_FILE = "checkpoint.pt", "config.yaml", "report.json"
BY_DEAL_FILE = "by_deal.npy"


@dataclass
class TrainState:
    """How far a run has got."""

    iteration: int = 0
    hands: int = 0
    decisions: int = 0
    seconds: float = 0.0
    curve: list[dict[str, Any]] = field(default_factory=list)  # one entry per evaluation


class RunFolder:
    """Only one run at a time can hold a folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.policy = path / POLICY_FILE
        self.checkpoint = path / CHECKPOINT_FILE
        self._lock = hold(path, "run")

    @classmethod
    def create(cls, run_dir: str | None, name: str) -> "RunFolder":
        chosen = None if run_dir is None else user_path(run_dir)
        if chosen is not None and never_began(chosen):
            return cls(chosen)
        resumable = chosen is not None and (chosen / CHECKPOINT_FILE).is_file()
        advice = f"Set another run_dir{', or add --resume to continue its run' * resumable}."
        return cls(new_folder(chosen, RUNS / name, advice))

    @classmethod
    def reopen(cls, run_dir: str | None, name: str) -> "RunFolder":
        """`run_dir`, or else the newest run of this name."""
        runs = numbered_folders(RUNS / name) or {1: RUNS / f"{name}-1"}
        path = runs[max(runs)] if run_dir is None else user_path(run_dir)
        if not (path / CHECKPOINT_FILE).is_file() and not never_began(path):
            raise EuchreError(
                f"There is no checkpoint in {path} to resume. "
                "Set run_dir to the run's folder, or leave out --resume to start a new run."
            )
        return cls(path)

    def release(self) -> None:
        self._lock.release()

    def snapshot(self, hands: int) -> Path:
        """The names sort in the order of training."""
        (self.path / "snapshots").mkdir(exist_ok=True)
        return self.path / "snapshots" / f"{hands:012}.safetensors"

    def write_config(self, values: dict[str, Any]) -> None:
        # Without run_dir, so that the file can start another run.
        kept = {key: value for key, value in values.items() if key != "run_dir"}
        with replacing(self.path / CONFIG_FILE) as partial:
            partial.write_text(yaml.safe_dump(kept, sort_keys=False), encoding="utf-8")

    def write_checkpoint(self, contents: dict[str, Any]) -> None:
        torch.save({"format": FORMATS["checkpoint"], **contents}, archive := io.BytesIO())
        body = archive.getbuffer()[:-2]  # a zip file ends with the length of its comment
        with replacing(self.checkpoint) as partial, partial.open("wb") as file:
            file.writelines([body, _seal(body)])


def read_checkpoint(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    try:
        if not _is_intact(data):
            raise ValueError
        contents = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
        return upgraded("checkpoint", contents, path)
    except Newer:
        raise
    except Exception:  # torch raises a different kind for each way that a file can be broken
        raise EuchreError(
            f"{path} is damaged: it fails its checksum, or is not a checkpoint. "
            f"To keep what was learned, start a new run with start_from={path.parent}."
        ) from None


def read_report(folder: Path) -> dict[str, Any] | None:
    """None if the run has not finished."""
    if not (folder / REPORT_FILE).is_file():
        return None
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        report = upgraded("report", json.loads((folder / REPORT_FILE).read_bytes()), folder)
        if report["config"] and report["results"]:
            return None if _has_trained_on(folder, report["hands"]) else report
    raise EuchreError(
        f"{folder / REPORT_FILE} is damaged, or from a newer release. Upgrade euchre-env, or "
        "remove it and resume the run."
    )


def _has_trained_on(folder: Path, hands: int) -> bool:
    """Whether the run was extended after its report."""
    with suppress(EuchreError):
        return read_policy(folder / POLICY_FILE)[0].hands > hands
    return False


def wait_until_free(folder: Path) -> None:
    """For a run that has been told to stop, and is saving."""
    with suppress(OSError, NotImplementedError):  # it timed out, or `hold` will say what is wrong
        if (folder / ".lock").exists():
            FileLock(folder / ".lock").acquire(timeout=120).lock.release()


def never_began(path: Path) -> bool:
    """Whether a folder holds only what a run leaves if it is killed before its first checkpoint."""
    traces = (".lock", ".partial-", "events.out.tfevents.", CONFIG_FILE)
    return (path / ".lock").exists() and all(f.name.startswith(traces) for f in path.iterdir())


def _seal(body: Any) -> bytes:
    """A zip comment that holds the checksum, so that the file is still one that torch opens."""
    return b"\x40\x00" + hashlib.sha256(body).hexdigest().encode()


def _is_intact(data: bytes) -> bool:
    if data[-22:-18] == b"PK\x05\x06":  # it has no comment, so the zip's own checksums must do
        return zipfile.ZipFile(io.BytesIO(data)).testzip() is None
    return data[-66:] == _seal(memoryview(data)[:-66])
