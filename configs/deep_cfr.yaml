format: 1
algorithm: deep_cfr
rules: standard
minutes: 10
hidden: [128, 128]
batch_hands: 128
eval_policy: sampled
eval_seconds: 60
