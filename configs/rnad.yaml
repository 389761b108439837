# Regularised Nash dynamics. docs/config.md lists its keys and their defaults.
format: 1
algorithm: rnad
rules: standard
minutes: 10
eval_seconds: 60
