# Magnetic mirror descent. docs/config.md lists its keys and their defaults.
format: 1
algorithm: mmd
rules: standard
minutes: 5
