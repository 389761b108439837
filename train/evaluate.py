"""Measure an agent: python train/evaluate.py runs/ppo-1 heuristic"""

import sys

from euchre_env.cli import main

if __name__ == "__main__":
    main(["eval", *sys.argv[1:]])
