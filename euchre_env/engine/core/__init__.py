"""The compiled rules: state, dealing, moves, scoring, knowledge, observation and sampling."""
