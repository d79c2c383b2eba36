"""Types, the structure of a program, op definitions, and the primitives that give ops their meaning."""
