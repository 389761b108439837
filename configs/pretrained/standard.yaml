# The shipped network for standard. docs/pretrained.md is its model card.
format: 1
rules: standard
goal: match
encoder: scored
hands: 20000000
processes: 2
precision: bfloat16
hidden: [384, 256, 128]
critic_hidden: [128, 64]
batch_hands: 2048
minibatch: 16384
learn_share: 0.3
gae_lambda: 0.9
learning_rate: 3.5e-3
entropy: 0.16
final_entropy: 0.01
baselines: heuristic
eval_seconds: 300
eval_deals: 20000
