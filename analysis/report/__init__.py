"""The report: its building blocks, its look and its HTML."""
