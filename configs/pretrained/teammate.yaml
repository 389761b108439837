# The shipped agent `teammate`. docs/partners.md is its model card. Run it from the repository's root.
format: 1
rules: standard
goal: match
encoder: train/teammate.py:Believing
network: train/teammate.py:network
partner: train/teammate.py:Partners
opponents: euchre_env/agents/shipped/v3/house.safetensors  # the run met an earlier stage of this
hands: 6000000
processes: 1
precision: float32
hidden: [384, 256, 128]
critic_hidden: [128, 64]
batch_hands: 8192
minibatch: 8192
gae_lambda: 0.9
critic_warmup: 0.02
learning_rate: 5e-4
final_learning_rate: 1e-5
entropy: 0.03
final_entropy: 0.008
baselines: pretrained:version=2
eval_points: 4
eval_deals: 2000
final_deals: 2000
