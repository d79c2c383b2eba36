"""Index expressions, conditions, facts, and deciding them."""
