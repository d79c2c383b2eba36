"""Immutable types, ops and index expressions, what is known about them, and their verification."""
