"""Fictitious co-play (Strouse et al., 2021): learn beside other runs, weak and strong.

python train/co_play.py --runs 3 --hands 200000
"""

import argparse
from pathlib import Path

from euchre_env.learn import train

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--hands", type=int, default=200_000, help="for each run")
    options = parser.parse_args()

    population: list[Path] = []
    for seed in range(options.runs):
        report = train(rules="standard", hands=options.hands, seed=seed, snapshots=3)
        population += sorted(Path(report["run_dir"], "snapshots").iterdir())

    config = Path(__file__).parents[1] / "configs/gru.yaml"
    report = train(config, partner=population, hands=options.hands)
    print(f"Now score it: euchre suite {report['run_dir']} --suite partners-v2")
