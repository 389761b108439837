# Ten minutes of PPO self-play on four_player, where a euchre pays 4.
# Override any key from the command line:  --set minutes=2 rules=standard seed=1
# docs/config.md lists every key.
format: 1

algorithm: ppo
rules: four_player         # any preset; house rules are keys too, such as `target: 15`
minutes: 10                # or `hands: 2000000`, which makes the run repeat exactly
seed: 0
device: auto               # a GPU if there is one
opponents: self            # or a mix, such as {self: 3, past: 1, heuristic: 1}

# These are chosen to suit the device, unless you set them. A run's config.yaml records them all.
#
#                        on a CPU      on a GPU
# processes:             up to 4       1
# encoder:               relative      history
# hidden:                [256, 256]    [512, 512, 256]    the policy, which plays every seat
# critic_hidden:         [64, 64]      [1024, 512, 256]
# double_dummy:          true          false              lets a small critic do, but needs a CPU
# batch_hands:           512           65536              hands between updates, in each process
# minibatch:             4096          131072             decisions for each gradient step
# learning_rate:         4e-3          2e-3               falls in a straight line
# final_learning_rate:   5e-5          1e-5
# gae_lambda:            0.85          0.7                lower leans on the critic more
# entropy:               0.4           0.4                in points a nat; decays exponentially
# final_entropy:         0.015         0.005
#
# The entropy bonus must start high: a beginner loses by calling, and one that learns to pass every
# hand never learns to play the cards.

checkpoint_seconds: 30
eval_seconds: 15           # between points on the learning curve
final_deals: 20000         # duplicate deals against each baseline, at the end
