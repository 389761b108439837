# Deep Monte Carlo. docs/config.md lists its keys and their defaults.
format: 1
algorithm: dmc
rules: standard
minutes: 5
