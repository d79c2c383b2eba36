"""What each op means, and deciding whether one value may replace another. Knows nothing of the rules."""
