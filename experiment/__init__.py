"""Protocols, the participant's screen and the operator console."""
