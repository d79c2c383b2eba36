"""Decides whether one value may replace another. Knows only the primitives, and nothing of the rules."""
