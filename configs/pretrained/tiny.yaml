# The shipped network for tiny. docs/pretrained.md is its model card.
format: 1
rules: tiny
goal: match
encoder: scored
hands: 1500000
processes: 1
precision: float32
hidden: [128, 128]
batch_hands: 1024
minibatch: 2048
learn_share: 0.3
gae_lambda: 0.7
entropy: 0.3
final_entropy: 0.01
baselines: heuristic
