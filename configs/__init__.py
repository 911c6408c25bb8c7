"""Typed models of the study and rig files, and the templates that `init` copies."""
