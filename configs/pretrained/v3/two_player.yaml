# Version 3 of the shipped network for two_player. docs/pretrained.md is its model card.
# Run two_player_stage2.yaml first.
format: 1
rules: two_player
goal: match
encoder: odds
start_from: runs/two_player_stage2-1
hands: 9000000
processes: 1
precision: bfloat16
hidden: [384, 256, 256]
critic_hidden: [256, 128]
batch_hands: 1024
minibatch: 12288
gae_lambda: 0.5
critic_warmup: 0.025
learning_rate: 7e-4
final_learning_rate: 1e-5
entropy: 0.025
final_entropy: 0.006
baselines: pretrained:version=2
eval_deals: 4000
seed: 8
