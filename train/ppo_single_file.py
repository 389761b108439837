"""Self-play PPO in one file, in the manner of CleanRL. Copy it, and change what you like.

    python train/ppo_single_file.py --rules standard --minutes 2 --out mine.safetensors
    euchre eval mine.safetensors heuristic --rules standard

It differs from single-agent PPO in one place. Teams take turns, so the next step's value is often
the other side's, and stock GAE would learn to lose. Here rewards, values and returns all have a
column for each team, and a move's advantage is the column of the team that made it.
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn

from euchre_env import EuchreError
from euchre_env.arena import evaluate
from euchre_env.learn import MuonAdam, TensorEnv, masked_log_softmax, save_network


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--rules", default="standard", help="a preset, with any house rules")
    add("--minutes", type=float, default=2, help="the time to train for")
    add("--hands", type=int, help="a budget in place of minutes, with which a run repeats exactly")
    add("--out", type=Path, default="runs/single_file.safetensors", help="a new weights file")
    add("--seed", type=int, default=1, help="for the weights, the deals and the draws")
    add("--device", default="auto", help="cpu or cuda; auto is a GPU if there is one")
    add("--num-envs", type=int, help="games side by side: 512 on a CPU, and 32,768 on a GPU")
    add("--num-steps", type=int, default=16, help="moves in each game between updates")
    add("--num-minibatches", type=int, default=4, help="gradient steps in each update")
    add("--width", type=int, default=128, help="of each hidden layer")
    add("--learning-rate", type=float, default=4e-3, help="it falls linearly to 0")
    add("--gae-lambda", type=float, default=0.5, help="lower leans on the critic more")
    add("--clip", type=float, default=0.2, help="how far the probability ratio may go from 1")
    # A beginner loses by calling. With too small a bonus it passes every hand, and never learns.
    add("--entropy", type=float, default=0.4, help="the bonus at first, in points a nat")
    add("--final-entropy", type=float, default=0.015, help="it decays exponentially to this")
    args = parser.parse_args()
    if args.out.exists() or args.out.suffix != ".safetensors":
        parser.error(f"--out must be a new file that ends in .safetensors, not {args.out}")
    if min(args.minutes, args.num_steps, args.num_minibatches, args.width) <= 0:
        parser.error("--minutes, --num-steps, --num-minibatches and --width must be above 0")
    return args


def mlp(*sizes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [layer := nn.Linear(inputs, outputs), nn.ReLU()]
        nn.init.orthogonal_(layer.weight, 2**0.5)
        nn.init.zeros_(layer.bias)
    layer.weight.data *= 0.01  # so that it starts by playing at random
    return nn.Sequential(*layers[:-1])


def train(args: argparse.Namespace) -> None:
    torch.manual_seed(args.seed)
    torch.set_flush_denormal(True)  # idle weights decay into a range that a CPU is slow in
    on_gpu = args.device != "cpu" and torch.cuda.is_available()
    num_envs = args.num_envs or (32_768 if on_gpu else 512)
    envs = TensorEnv(args.rules, num_envs, seed=args.seed, device=args.device, critic=True)
    policy = mlp(envs.inputs, args.width, args.width, envs.outputs).to(envs.device)
    critic = mlp(envs.inputs + envs.critic_inputs, args.width, 64, envs.teams).to(envs.device)
    optimizer = MuonAdam(policy, critic)
    team_numbers = torch.arange(envs.teams, device=envs.device)

    def values_of(features: Tensor, hidden_cards: Tensor, team: Tensor) -> Tensor:
        """`[n, teams]`, by team number. The critic sees every card, and lists the mover's first."""
        movers_first = critic(torch.cat([features, hidden_cards], 1))
        return movers_first.gather(1, (team_numbers - team[:, None]) % envs.teams)

    batch, hands, updates, started = envs.reset(), 0, 0, time.perf_counter()
    progress = 0.0
    while progress < 1:
        learning_rate = args.learning_rate * (1 - progress)
        entropy_bonus = args.entropy ** (1 - progress) * args.final_entropy**progress

        # Play: one policy makes every seat's moves.
        steps, outcomes = [], []
        with torch.no_grad():
            for _ in range(args.num_steps):
                log_probs = masked_log_softmax(policy(batch.features), batch.mask)
                action = log_probs.exp().multinomial(1)
                seen = batch.features, batch.critic_features, batch.team
                value = values_of(*seen)
                steps.append((*seen, batch.mask, action, log_probs.gather(1, action), value))
                batch = envs.step(action)
                outcomes.append((value, batch.reward, batch.terminated[:, None]))

            # GAE, for every team at once. A hand is short, so there is no discount.
            lambda_returns: list[Tensor] = []
            onward = values_of(batch.features, batch.critic_features, batch.team)
            for value, reward, terminated in reversed(outcomes):
                lambda_returns.insert(0, reward + onward * ~terminated)
                onward = value.lerp(lambda_returns[0], args.gae_lambda)

        columns = map(torch.cat, zip(*steps, strict=True))
        features, hidden_cards, teams, masks, actions, old_log_probs, values = columns
        returns = torch.cat(lambda_returns)
        advantages = (returns - values).gather(1, teams[:, None])

        # Learn: one pass, as fresh hands cost less than a second one.
        for rows in torch.randperm(len(features), device=envs.device).chunk(args.num_minibatches):
            log_probs = masked_log_softmax(policy(inputs := features[rows]), masks[rows])
            ratio = (log_probs.gather(1, actions[rows]) - old_log_probs[rows]).exp()
            clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
            errors = values_of(inputs, hidden_cards[rows], teams[rows]) - returns[rows]
            value_loss = errors.square().mean()
            optimizer.step(policy_loss - entropy_bonus * entropy + value_loss, learning_rate)

        hands += int(sum(terminated.sum() for _, _, terminated in outcomes))
        minutes = (time.perf_counter() - started) / 60
        progress = hands / args.hands if args.hands else minutes / args.minutes
        if (updates := updates + 1) % 100 == 0:
            losses = f"entropy {entropy.item():.3f}, value loss {value_loss.item():.3f}"
            print(f"{progress:4.0%} {hands:,} hands, {losses}")

    save_network(policy, args.out, args.rules, envs.encoder)
    print(evaluate(args.out, "heuristic", args.rules, deals=20_000))


if __name__ == "__main__":
    try:
        train(parse_args())
    except EuchreError as error:
        raise SystemExit(f"Error: {error}") from None
