"""Clone one player from a file of games, and then train the clone on by self-play.

euchre eval heuristic simple --rules standard --deals 5000 --save games.jsonl
python train/clone.py games.jsonl heuristic
"""

import argparse
import sys

import torch
from torch import nn

from euchre_env import EuchreError
from euchre_env.arena import evaluate
from euchre_env.learn import save_network, train
from euchre_env.records import load_arrays, read_games

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("player", help="a name in the file")
    parser.add_argument("--out", default="clone.safetensors")
    parser.add_argument("--hands", type=int, default=100_000, help="of self-play")
    options = parser.parse_args()

    try:
        rules, moves = read_games(options.file)[0].rules, load_arrays(options.file, "relative")
    except EuchreError as error:
        sys.exit(f"Error: {error}")
    chosen = (moves.player == options.player) & ~moves.replaced & (moves.output_mask.sum(1) > 1)
    if not chosen.any():
        sys.exit(f"{options.player} made no choice. The players are {set(moves.player.tolist())}.")
    columns = moves.features, moves.output_mask, moves.output
    features, legal, made = (torch.from_numpy(column[chosen]) for column in columns)

    torch.manual_seed(0)
    network = nn.Sequential(
        nn.Linear(features.shape[1], 256), nn.ReLU(), nn.Linear(256, legal.shape[1])
    )
    optimizer = torch.optim.Adam(network.parameters(), 2e-3)
    for _ in range(10):
        for rows in torch.randperm(len(made)).split(256):
            scores = network(features[rows]).masked_fill(~legal[rows], -torch.inf)
            optimizer.zero_grad()
            nn.functional.cross_entropy(scores, made[rows]).backward()
            optimizer.step()

    save_network(network, options.out, rules, "relative")
    report = train(rules=str(rules), start_from=options.out, hidden=[256], hands=options.hands)
    for weights in options.out, report["run_dir"]:
        print(evaluate(weights, "heuristic", rules, seed=1_000_003))  # not the file's deals
