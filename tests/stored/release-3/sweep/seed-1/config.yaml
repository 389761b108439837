rules: standard
format: 1
algorithm: ppo
seed: 1
minutes: null
hands: 64
device: auto
processes: 1
encoder: relative
network: mlp
hidden:
- 4
precision: float32
start_from: null
episode: hand
horizon: episode
goal: points
batch_hands: 16
opponents:
  self: 1.0
past_selves: 10
past_every: 50
partner: null
learn: all
rest: heuristic
baselines:
- random
checkpoint_seconds: 30.0
snapshots: 0
eval_policy: likeliest
eval_seconds: 15.0
eval_points: 1
eval_deals: 8
final_deals: 8
learning_rate: 0.004
final_learning_rate: 5.0e-05
entropy: 0.4
final_entropy: 0.015
gae_lambda: 0.85
clip: 0.2
epochs: 1
minibatch: 4096
learn_share: 0.3
critic_hidden:
- 4
critic_warmup: 0.0
