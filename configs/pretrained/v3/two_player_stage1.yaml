# The first stage of version 3 for two_player, which two_player_stage2.yaml goes on from.
format: 1
rules: two_player
goal: match
encoder: odds
start_from: pretrained:version=2
hands: 5500000
processes: 1
precision: float32
hidden: [384, 256, 256]
critic_hidden: [128, 64]
batch_hands: 1024
minibatch: 16384
gae_lambda: 0.7
critic_warmup: 0.02
learning_rate: 1.4e-3
final_learning_rate: 1e-5
entropy: 0.07
final_entropy: 0.012
baselines: pretrained:version=2
eval_deals: 4000
seed: 3
