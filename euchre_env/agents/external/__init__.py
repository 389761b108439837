"""Agents written for other systems."""
