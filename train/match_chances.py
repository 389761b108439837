"""The dealing team's chance of the match in self-play, beside an independent simulator's.

    python train/match_chances.py [AGENT] [MATCHES]

The other figures are Fred Benjamin's, from members.tripod.com/borf_books/ecolum61.htm.
"""

import sys

from euchre_env import Game, GameBatch
from euchre_env.agents import make_agent, play_out

BENJAMIN = {(0, 0): 51, (8, 8): 54, (9, 9): 65, (2, 8): 8, (6, 9): 18, (9, 8): 72}


def chance(agent: str, score: tuple[int, int], matches: int) -> float:
    games = GameBatch.of(
        [Game.from_deal("standard", dealer=0, score=score, seed=seed) for seed in range(matches)]
    )
    agents = [make_agent(agent, "standard", seed=seat) for seat in range(4)]
    while not games.over.all():
        games.next_hand()
        play_out(games, agents)
    return float((games.rewards(for_match=True)[:, 0] > 0).mean())


if __name__ == "__main__":
    name = sys.argv[1] if sys.argv[1:] else "pretrained"
    count = int(sys.argv[2]) if sys.argv[2:] else 40_000
    for (ours, theirs), quoted in BENJAMIN.items():
        won = chance(name, (ours, theirs), count)
        margin = 1.96 * (won * (1 - won) / count) ** 0.5
        print(f"{ours}-{theirs}: {won:.1%} ± {margin:.1%}, where Benjamin has {quoted}%")
