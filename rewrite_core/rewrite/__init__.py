"""The rules, and the engine that applies and proves them."""
