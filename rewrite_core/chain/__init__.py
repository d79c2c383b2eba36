"""Shape and slice definitions, to and from MLIR."""

from rewrite_core.chain.writer import Chain, ChainOp, ChainSource, OpName, write_chain

__all__ = ["Chain", "ChainOp", "ChainSource", "OpName", "write_chain"]
