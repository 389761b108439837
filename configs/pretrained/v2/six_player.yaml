# Version 2 of the shipped network for six_player. docs/pretrained.md is its model card.
# Run it from the repository's root, as it starts from version 1.
format: 1
rules: six_player
goal: match
encoder: scored
start_from: euchre_env/agents/shipped/six_player.safetensors
hands: 1600000
processes: 1
precision: float32
hidden: [256, 256]
batch_hands: 1024
minibatch: 12000
gae_lambda: 0.7
critic_warmup: 0
learning_rate: 1.2e-3
entropy: 0.05
final_entropy: 0.012
baselines: heuristic
