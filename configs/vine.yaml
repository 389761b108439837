# Refines a trained network by branched play-outs. docs/config.md lists its keys and their defaults.
format: 1
algorithm: vine
rules: standard
goal: match
start_from: pretrained     # from random weights, PPO is far quicker
encoder: history           # inputs that are new to the network start with no weight
minutes: 10
baselines: pretrained
eval_seconds: 60
