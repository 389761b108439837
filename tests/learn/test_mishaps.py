"""Runs that might lose or hide something."""

import errno
import shutil
import signal
import time
from datetime import timedelta
from pathlib import Path

import pytest
import torch

from euchre_env import EuchreError
from euchre_env.agents import make_agent
from euchre_env.learn import ReservoirBuffer, train
from euchre_env.learn.algorithms import PPO
from euchre_env.learn.run import devices, folder
from euchre_env.learn.run.config_file import read_config
from euchre_env.learn.run.group import local_group
from euchre_env.learn.run.logs import Logs

from helpers import SMALL_RUN, small_run, weights

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_a_flipped_byte_anywhere_in_a_checkpoint_is_refused():
    path = Path(small_run()["run_dir"], "checkpoint.pt")
    sound = path.read_bytes()
    for place in [*range(0, len(sound), len(sound) // 20), len(sound) - 1]:
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        with pytest.raises(EuchreError, match="checksum"):
            small_run(resume=True)


def test_a_run_killed_before_its_first_checkpoint_starts_again():
    for name, resume in ("again", False), ("resumed", True):
        Path(name).mkdir()
        for trace in ".lock", ".partial-checkpoint.pt":
            Path(name, trace).touch()
        assert small_run(run_dir=name, resume=resume)["hands"] == 256


def test_a_full_disk_is_named_and_the_run_resumes(monkeypatch):
    def seal_until_full(body, room=iter(range(3)), seal=folder._seal):  # noqa: B008
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return seal(body)

    with monkeypatch.context() as patch, pytest.raises(EuchreError, match=r"No space.*--resume"):
        patch.setattr(folder, "_seal", seal_until_full)
        small_run(checkpoint_seconds=1e-9)
    assert weights(small_run(resume=True)) == weights(small_run())


@pytest.mark.slow
def test_ranks_wait_for_one_that_is_busy_for_longer_than_their_patience():
    def wait(group):
        group._ranks = torch.distributed.new_group(timeout=timedelta(seconds=2))
        if group.rank == 0:
            with group.busy():
                time.sleep(3)
        return group.exchange(group.rank)

    with pytest.MonkeyPatch.context() as patch, local_group(2, wait) as group:
        patch.setattr("euchre_env.learn.run.group.BEAT_SECONDS", 0.2)
        assert wait(group) == [0, 1]
        group.close()


@pytest.mark.parametrize("when", ["update", "callback"])
def test_ctrl_c_in_the_last_batch_saves_and_then_raises(when):
    class Pressed(PPO):
        def update(self, rollout, progress):
            if when == "update" and progress >= 0.5:
                signal.raise_signal(signal.SIGINT)

    def callback(news):
        if when == "callback" and news["progress"] == 1:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt, match="100%"):
        small_run(algorithm=Pressed, hands=64, callback=callback)
    assert torch.load("runs/pressed-1/checkpoint.pt")["tally"]["hands"] == 64
    assert small_run(algorithm=Pressed, hands=64, resume=True)["complete"]


@pytest.mark.parametrize(
    "variables",
    [
        {"WORLD_SIZE": "2", "MASTER_PORT": "1"},
        {"WORLD_SIZE": "2", "MASTER_PORT": "1", "RANK": "2"},
        {"WORLD_SIZE": "two", "MASTER_PORT": "1", "RANK": "0"},
        {"WORLD_SIZE": "2", "RANK": "0"},
    ],
)
def test_half_of_torchruns_variables_are_explained(variables, monkeypatch):
    for name, value in (variables | {"MASTER_ADDR": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(EuchreError, match="Start it with torchrun"):
        small_run()


def test_whole_matches_are_refused_to_an_algorithm_that_plays_one_hand():
    with pytest.raises(EuchreError, match="Set episode to hand"):
        small_run(algorithm="vine", episode="match", hands=4)


def test_a_tilde_works_in_every_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    small_run(run_dir="~/first")
    train(
        "~/first/config.yaml", start_from="~/first", baselines="~/first", run_dir="~/b", quiet=True
    )
    assert sorted(path.name for path in tmp_path.glob("*/*")) == ["b", "first"]


def test_yaml_numbers_mean_what_people_mean():
    Path("c.yaml").write_text("seed: 010\nminutes: 1:30\n")
    assert read_config(Path("c.yaml"))["seed"] == 10
    with pytest.raises(EuchreError, match="'1:30' for minutes"):
        train("c.yaml")


def test_ranks_take_the_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(devices, "_tried", torch.device)
    assert [devices.choose_device("cuda", rank).index for rank in range(3)] == [0, 1, 0]


def test_a_gpu_that_does_not_work_is_named_and_passed_over(monkeypatch):
    def fail(name):
        raise RuntimeError("no kernel image")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_tried", fail)
    with pytest.warns(UserWarning, match="no kernel image"):
        assert devices.choose_device("auto").type == "cpu"
    with pytest.raises(EuchreError, match="no device 'cuda'"):
        train(SMALL_RUN, device="cuda")


def test_a_reservoir_never_writes_twice_to_one_place(monkeypatch):
    written, write = [], torch.Tensor.__setitem__
    monkeypatch.setattr(
        torch.Tensor, "__setitem__", lambda t, at, new: (written.append(at), write(t, at, new))
    )
    torch.manual_seed(0)
    memory = ReservoirBuffer(10, torch.device("cpu"))
    memory.add(torch.arange(0))
    memory.add(torch.arange(1000))
    assert sorted(written[-1].tolist()) == list(range(10)) and memory.sample(99)[0].max() > 500


def test_seating_a_run_that_was_stopped_early_says_how_far_it_got(recwarn):
    stopped = small_run(callback=lambda news: news["hands"] < 64)
    with pytest.warns(UserWarning, match="not finished: it has had 64 hands, 25% of its budget"):
        make_agent(shutil.copy(stopped["policy"], "copy.safetensors"), "standard")
    make_agent(small_run(resume=True)["run_dir"], "standard")
    assert not recwarn.list


def test_a_table_that_a_spreadsheet_holds_open_catches_up_afterwards(monkeypatch):
    logs, really_open = Logs(Path(), 0), Path.open

    def locked(path, *given, **options):
        if path.name.endswith("metrics.csv"):
            raise PermissionError
        return really_open(path, *given, **options)

    logs.add(1, 1.0, {"a": 5})
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", locked)
        logs.add(2, 2.0, {"a": 6}), logs.add(3, 3.0, {"b": 7})
    logs.add(4, 4.0, {"b": 8})
    expected = ["hands,seconds,a,b", "1,1.0,5,", "2,2.0,6,", "3,3.0,,7", "4,4.0,,8"]
    assert Path("metrics.csv").read_text().splitlines() == expected


def test_a_clock_that_has_not_ticked_does_no_harm(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 1.0)
    assert small_run()["seconds"] > 0
