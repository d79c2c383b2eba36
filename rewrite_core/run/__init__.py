"""Runs functions on NumPy arrays. It knows the primitives and the actions, and no op by name.

Importing any module of this room loads NumPy, so the rooms above import it only when they run something.
"""
