# Two minutes of PPO on cutthroat, sized for a CPU. On a GPU, use ppo.yaml --set rules=cutthroat
format: 1
rules: cutthroat
minutes: 2
hidden: [128, 128]
batch_hands: 256
minibatch: 2048
learn_share: 1
gae_lambda: 0.5
