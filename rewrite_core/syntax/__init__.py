"""Reading MLIR as people paste it, printing ops, and splicing them back into the text."""
