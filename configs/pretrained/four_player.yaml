# The settings of the shipped network four_player, for a GPU. docs/pretrained.md is its model card.
# A prototype of this trainer made that network, and this config has not been run.
format: 1
goal: match
encoder: history
start_from: euchre_env/agents/shipped/v4/standard.safetensors
critic_warmup: 0.06
hands: 69432922
hidden: [512, 512, 256]
critic_hidden: [1024, 512, 256]
double_dummy: false
gae_lambda: 0.7
learning_rate: 1.2e-3
final_learning_rate: 1e-5
entropy: 0.08
final_entropy: 0.005
baselines: pretrained:version=3
rules: four_player
