"""What to change: the nearest program that a rule accepts, valid types, tile sizes, and hazards."""
