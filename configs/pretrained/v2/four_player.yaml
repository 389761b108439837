# Version 2 of the shipped network for four_player. docs/pretrained.md is its model card.
# Run it from the repository's root, as it starts from version 1.
format: 1
rules: four_player
goal: match
algorithm: vine
encoder: history
start_from: euchre_env/agents/shipped/four_player.safetensors
hands: 500000
processes: 1
precision: float32
hidden: [384, 256, 128]
batch_hands: 512
learning_rate: 3e-4
entropy: 0.035
final_entropy: 0.026
baselines: heuristic
