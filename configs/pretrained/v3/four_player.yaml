# Version 3 of the shipped network for four_player. docs/pretrained.md is its model card.
# Run it from the repository's root. It starts from the network for standard, as card play is alike.
format: 1
rules: four_player
goal: match
encoder: history
start_from: euchre_env/agents/shipped/v3/standard.safetensors
hands: 8000000
processes: 1
precision: bfloat16
hidden: [384, 256, 128]
critic_hidden: [256, 128]
batch_hands: 4096
minibatch: 32768
gae_lambda: 0.65
critic_warmup: 0.02
learning_rate: 7e-4
final_learning_rate: 1e-5
entropy: 0.04
final_entropy: 0.005
baselines: pretrained:version=2
eval_seconds: 300
eval_deals: 20000
final_deals: 100000
seed: 12
