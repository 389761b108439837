# The shipped network for two_player. docs/pretrained.md is its model card.
format: 1
rules: two_player
goal: match
encoder: scored
hands: 2000000
processes: 1
precision: float32
hidden: [256, 256]
critic_hidden: [128, 64]
batch_hands: 1024
minibatch: 8192
learn_share: 0.3
gae_lambda: 0.7
learning_rate: 3.5e-3
entropy: 0.3
final_entropy: 0.015
baselines: heuristic
eval_seconds: 300
