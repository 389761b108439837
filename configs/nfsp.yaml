# Neural fictitious self-play. docs/config.md lists its keys and their defaults.
format: 1
algorithm: nfsp
rules: standard
minutes: 5
