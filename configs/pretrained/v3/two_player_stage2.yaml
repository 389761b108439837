# The second stage of version 3 for two_player. Run two_player_stage1.yaml first.
format: 1
rules: two_player
goal: match
encoder: odds
start_from: runs/two_player_stage1-1
hands: 9000000
processes: 1
precision: float32
hidden: [384, 256, 256]
critic_hidden: [256, 128]
batch_hands: 2048
minibatch: 24576
gae_lambda: 0.6
critic_warmup: 0.02
learning_rate: 1.1e-3
final_learning_rate: 1e-5
entropy: 0.05
final_entropy: 0.008
baselines: pretrained:version=2
eval_deals: 4000
seed: 4
