# The shipped network for four_player. docs/pretrained.md is its model card.
# Run it from the repository's root. It starts from the network for standard, as card play is alike.
format: 1
rules: four_player
goal: match
encoder: scored
start_from: euchre_env/agents/shipped/standard.safetensors
hands: 1500000
processes: 1
precision: bfloat16
hidden: [384, 256, 128]
critic_hidden: [128, 64]
batch_hands: 2048
minibatch: 16384
learn_share: 0.3
gae_lambda: 0.9
critic_warmup: 0
learning_rate: 1e-3
entropy: 0.06
final_entropy: 0.012
baselines: heuristic
eval_seconds: 300
