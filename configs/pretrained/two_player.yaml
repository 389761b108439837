# The settings of the shipped network two_player, for a GPU. docs/pretrained.md is its model card.
# A prototype of this trainer made that network, and this config has not been run.
format: 1
goal: match
encoder: odds
hands: 452952087
hidden: [512, 512, 512, 512]
critic_hidden: [1024, 512, 512]
double_dummy: false
gae_lambda: 0.7
learning_rate: 2e-3
final_learning_rate: 1e-5
entropy: 0.25
final_entropy: 0.01
baselines: pretrained:version=3
rules: two_player
