# PPO self-play on three_player. Every other key is as in ppo.yaml, which explains them.
format: 1
rules: three_player
minutes: 2
hidden: [128, 128]
batch_hands: 256
minibatch: 2048
learn_share: 1
gae_lambda: 0.5
