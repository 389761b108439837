# Deep counterfactual regret minimisation. docs/config.md lists its keys and their defaults.
format: 1
algorithm: deep_cfr
rules: standard
minutes: 10
eval_seconds: 60
