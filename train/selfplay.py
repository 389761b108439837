"""Train by self-play: python train/selfplay.py --config configs/ppo.yaml"""

import sys

from euchre_env.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
