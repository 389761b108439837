# The settings of the shipped network cutthroat, for a GPU. docs/pretrained.md is its model card.
# A prototype of this trainer made that network, and this config has not been run.
format: 1
goal: match
encoder: history
hands: 91039016
hidden: [384, 256, 128]
critic_hidden: [512, 512, 256]
double_dummy: false
gae_lambda: 0.7
learning_rate: 2e-3
final_learning_rate: 1e-5
entropy: 0.3
final_entropy: 0.003
baselines: pretrained:version=3
rules: cutthroat
