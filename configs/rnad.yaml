format: 1
algorithm: rnad
rules: standard
minutes: 10
hidden: [128, 128]
batch_hands: 512
eval_policy: sampled
eval_seconds: 60
