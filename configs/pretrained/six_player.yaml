# The settings of the shipped network six_player, for a GPU. docs/pretrained.md is its model card.
# A prototype of this trainer made that network, and this config has not been run.
format: 1
goal: match
encoder: history
hands: 88389671
hidden: [512, 512, 256]
critic_hidden: [1024, 512, 256]
double_dummy: false
gae_lambda: 0.7
learning_rate: 2e-3
final_learning_rate: 1e-5
entropy: 0.4
final_entropy: 0.005
baselines: pretrained:version=3
rules: six_player
