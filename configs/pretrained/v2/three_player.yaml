# Version 2 of the shipped network for three_player. docs/pretrained.md is its model card.
# Run it from the repository's root, as it starts from version 1.
format: 1
rules: three_player
goal: match
algorithm: vine
encoder: history
start_from: euchre_env/agents/shipped/three_player.safetensors
hands: 400000
processes: 1
precision: float32
hidden: [256, 128]
batch_hands: 1024
learning_rate: 5e-4
entropy: 0.018
final_entropy: 0.012
baselines: heuristic
