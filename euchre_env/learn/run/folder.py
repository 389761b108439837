"""A run's folder: choosing it, holding it, and the checkpoint inside it."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import yaml
from filelock import FileLock, Timeout

from euchre_env.agents.loading import POLICY_FILE, RUNS
from euchre_env.errors import EuchreError
from euchre_env.files import new_folder, numbered_folders, replacing, user_path

FORMAT_VERSION = 1
CHECKPOINT_FILE, CONFIG_FILE = "checkpoint.pt", "config.yaml"


@dataclass
class Tally:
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
        self._lock = FileLock(path / ".lock")
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise EuchreError(f"Another run is using {path}. Stop it first.") from None

    @classmethod
    def create(cls, run_dir: str | None, name: str) -> "RunFolder":
        chosen = None if run_dir is None else user_path(run_dir)
        resumable = chosen is not None and (chosen / CHECKPOINT_FILE).is_file()
        advice = "Set another run_dir" + (
            ", or add --resume to continue its run." if resumable else "."
        )
        return cls(new_folder(chosen, RUNS / name, advice))

    @classmethod
    def reopen(cls, run_dir: str | None, name: str) -> "RunFolder":
        """`run_dir`, or else the newest run of this name."""
        runs = numbered_folders(RUNS / name) or {1: RUNS / f"{name}-1"}
        path = runs[max(runs)] if run_dir is None else user_path(run_dir)
        if not (path / CHECKPOINT_FILE).is_file():
            raise EuchreError(
                f"There is no checkpoint in {path} to resume. "
                "Set run_dir to the run's folder, or leave out --resume to start a new run."
            )
        return cls(path)

    def release(self) -> None:
        self._lock.release()

    def write_config(self, values: dict[str, Any]) -> None:
        # Without run_dir, so that the file can start another run.
        kept = {key: value for key, value in values.items() if key != "run_dir"}
        with replacing(self.path / CONFIG_FILE) as partial:
            partial.write_text(yaml.safe_dump(kept, sort_keys=False), encoding="utf-8")

    def write_report(self, report: dict[str, Any]) -> None:
        with replacing(self.path / "report.json") as partial:
            partial.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")

    def write_checkpoint(self, contents: dict[str, Any]) -> None:
        with replacing(self.checkpoint) as partial, partial.open("wb") as file:
            torch.save({"format": FORMAT_VERSION, **contents}, file)

    def read_checkpoint(self) -> dict[str, Any]:
        try:
            contents = torch.load(self.checkpoint, map_location="cpu", weights_only=True)
            version = contents["format"]
        except Exception:  # torch raises a different kind for each way that a file can be broken
            raise EuchreError(
                f"{self.checkpoint} is damaged, or is not a checkpoint. "
                f"To keep what was learned, start a new run with start_from={self.policy}."
            ) from None
        if version > FORMAT_VERSION:
            raise EuchreError(f"{self.checkpoint} is in format {version}. Upgrade euchre-env.")
        return contents
