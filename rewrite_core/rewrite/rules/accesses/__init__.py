"""The rules on loads, stores, transfers and copies."""
