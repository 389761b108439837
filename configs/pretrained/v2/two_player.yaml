# Version 2 of the shipped network for two_player. docs/pretrained.md is its model card.
# Run it from the repository's root, as it starts from version 1.
format: 1
rules: two_player
goal: match
encoder: scored
start_from: euchre_env/agents/shipped/two_player.safetensors
hands: 11000000
processes: 1
precision: bfloat16
hidden: [256, 256]
critic_hidden: [128, 64]
batch_hands: 2048
minibatch: 16384
gae_lambda: 0.8
critic_warmup: 0.01
learning_rate: 2.5e-3
entropy: 0.12
final_entropy: 0.012
baselines: heuristic
