# The shipped network for three_player. docs/pretrained.md is its model card.
format: 1
rules: three_player
goal: match
encoder: scored
hands: 2000000
processes: 1
precision: float32
hidden: [256, 128]
critic_hidden: [64, 64]
batch_hands: 1024
minibatch: 8192
learn_share: 0.3
gae_lambda: 0.8
learning_rate: 3.5e-3
entropy: 0.2
final_entropy: 0.008
baselines: heuristic
eval_seconds: 300
