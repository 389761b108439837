import pytest

from euchre_env import EuchreError
from euchre_env.learn.run.config import merge, resolve
from euchre_env.learn.run.config_file import read_config, read_overrides

from helpers import ROOT


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name
)
def test_a_shipped_config_resolves_and_reads_back(path):
    config = resolve(read_config(path))
    assert resolve(config.flat()) == config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ordinary_files_just_work(encoding, tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text(
        "Learning-Rate:\t3e-4\nRULES: Standard\ntarget: 15\nhands: 1e5\n", encoding, newline="\r\n"
    )
    config = resolve(read_config(path))
    assert (config.settings.learning_rate, config.trainer.hands) == (3e-4, 100_000)
    assert str(config.rules) == "standard:target=15"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_are_kept(encoding, tmp_path):
    (tmp_path / "config.yaml").write_text("run_dir:\xa0résumé  # 5 €", encoding)
    assert read_config(tmp_path / "config.yaml") == {"run_dir": "résumé"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning_rat: 1", "Did you mean 'learning_rate'"),
        ("learning_rate: -1", "Bad value -1 for learning_rate: it should be greater than 0"),
        ("learning_rate: .nan", "finite"),
        ("device:", "device has no value"),
        ("minutes: true", "Bad value 'true' for minutes"),
        ("minutes: 1\nhands: 5", "Keep one"),
        ("seed: 1\nseed: 2", "line 2: seed is set twice"),
        ("rules: [", "line 1"),
        ("- a list", "key: value"),
        ("a: &x 1\nb: *x", "alias"),
        ("hidden: " + "[" * 5000, "nested too deeply"),
        ("#" * 70_000, "64 KiB"),
        ("rules: cutthroat\npartner: simple", "Nobody has a partner"),
        ("algorithm: pop", "Unknown algorithm"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_config_is_explained(text, message, tmp_path):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(EuchreError, match=message):
        resolve(read_config(tmp_path / "config.yaml"))


def test_overrides_win_and_a_new_budget_replaces_the_old():
    overrides = read_overrides(["hands=500", "hidden=8,8", "opponents={self: 3, simple: 1}"])
    trainer = resolve(merge({"minutes": 10, "hidden": [4]}, overrides)).trainer
    assert (trainer.minutes, trainer.hands, trainer.hidden) == (None, 500, [8, 8])
    assert trainer.opponents == {"self": 3, "simple": 1}


@pytest.mark.parametrize("name", ["007", "2026-12-25", "3e-4", "off"])
def test_a_folders_name_stays_as_written(name, tmp_path):
    (tmp_path / "config.yaml").write_text(f"run_dir: {name}")
    assert (
        read_config(tmp_path / "config.yaml")
        == read_overrides([f"run_dir={name}"])
        == {"run_dir": name}
    )
