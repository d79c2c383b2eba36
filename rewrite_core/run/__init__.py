"""Runs functions on NumPy arrays. It knows the primitives and the actions, and no op by name.

Every module of this room but `reuse` loads NumPy, so the rooms above import it only when they run something.
"""
