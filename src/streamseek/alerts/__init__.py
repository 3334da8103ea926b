"""Watches, the rules that turn scores into alerts, and the alerts with their media and delivery."""
