# A recurrent network that goes on from the shipped one, beside partners that it must work out.
format: 1

rules: standard
network: gru
start_from: pretrained:version=2
partner: strangers:version=2  # or any mix, drawn for each match
opponents: pretrained:version=2
baselines: heuristic
minutes: 20

episode: match             # the state lasts for a match
goal: match
horizon: hand              # later hands' luck would drown what a move is worth
batch_hands: 8192          # about 800 matches: small batches spend their time on the longest ones
minibatch: 8192
eval_seconds: 120

learning_rate: 5e-4
final_learning_rate: 1e-5
entropy: 0.03
final_entropy: 0.008
critic_warmup: 0.1
