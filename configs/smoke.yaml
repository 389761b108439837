# A quick check that everything works: a few seconds of PPO, then the usual report.
format: 1
rules: four_player
hands: 20000
processes: 1
hidden: [64, 64]
batch_hands: 128
minibatch: 1024
learn_share: 1
gae_lambda: 0.5
eval_deals: 500
final_deals: 2000
