# PPO self-play on the club game, where a euchre costs 2. Every other key is as in ppo.yaml.
format: 1
rules: standard
minutes: 10
