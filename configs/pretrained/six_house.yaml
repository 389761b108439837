# The shipped network for six players under house rules. docs/pretrained.md is its model card.
format: 1
goal: match
encoder: rules
start_from: pretrained:version=2
hands: 1500000
device: cpu
processes: 1
precision: float32
hidden: [256, 256]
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
  - six_player:canadian_loner=true
  - six_player:euchre_points=2
  - six_player:euchre_points=2,canadian_loner=true
  - six_player:euchre_points=2,stick_the_dealer=true
  - six_player:euchre_points=2,stick_the_dealer=true,canadian_loner=true
  - six_player:euchre_points=3,canadian_loner=true,defend_alone=always
  - six_player:euchre_points=1,stick_the_dealer=true
  - six_player:euchre_points=2,bidding=open
  - six_player:euchre_points=3,march_points=3,lone_march_points=6
  - six_player:euchre_points=3,march_points=3,lone_march_points=6,canadian_loner=true,stick_the_dealer=true
  - six_player:euchre_points=6,canadian_loner=true,loner_lead=left_of_loner
  - six_player:euchre_points=2,go_alone=false,discard_upcard=true,super_euchre_points=4
  - six_player:euchre_points=1,canadian_loner=true,defend_alone=against_loner,target=15
  - six_player:euchre_points=2,lone_march_points=8,defend_alone=always,lone_defence_points=6,loner_euchred_points=4
  - six_player:canadian_loner=true,stick_the_dealer=true,lone_march_points=3,target=5
