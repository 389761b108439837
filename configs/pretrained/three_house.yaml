# The shipped network for three players under house rules. docs/pretrained.md is its model card.
format: 1
goal: match
encoder: rules
start_from: pretrained:version=1
hands: 2500000
device: cpu
processes: 1
precision: float32
hidden: [256, 128]
critic_hidden: [128, 64]
critic_warmup: 0.04
batch_hands: 512
minibatch: 8192
gae_lambda: 0.7
learning_rate: 9e-4
final_learning_rate: 1e-5
entropy: 0.06
final_entropy: 0.008
baselines: heuristic
eval_points: 2
final_deals: 1000
rules:
  - cutthroat:euchre_points=4
  - three_player:euchre_points=4
  - cutthroat:deck=akqjt987
  - three_player:deck=akqjt987
  - cutthroat:deck=akqjt98
  - three_player:deck=akqjt98
  - cutthroat:euchre_points=3,stick_the_dealer=true,deck=akqjt987
  - three_player:euchre_points=3,march_points=4,target=10
  - cutthroat:euchre_points=1,march_points=2,discard_upcard=true,deck=akqjt98
  - three_player:euchre_points=1,deck=akqjt987
  - cutthroat:euchre_points=4,march_points=4,stick_the_dealer=true,target=5
  - cutthroat:euchre_points=4,march_points=2,super_euchre_points=6,deck=akqjt98
  - cutthroat:stick_the_dealer=true,super_euchre_points=4,march_points=5,deck=akqjt98
  - three_player:euchre_points=4,march_points=2,deck=akqjt987,target=10
