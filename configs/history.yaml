# PPO with an attention network over the hand's moves. Run it from the repository's root.
format: 1
rules: standard
minutes: 10
network: train/history_network.py:Attention
encoder: train/history_network.py:History
minibatch: 2048
gae_lambda: 0.5
learning_rate: 3e-3
