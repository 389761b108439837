"""Agents that look ahead in sampled deals."""
