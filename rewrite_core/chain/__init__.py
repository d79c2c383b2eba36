"""Shape and slice definitions, to and from MLIR."""

from rewrite_core.chain.definitions import Chain, ChainOp, ChainSource, OpName
from rewrite_core.chain.ops import CHAIN_OPS
from rewrite_core.chain.writer import write_chain

__all__ = ["CHAIN_OPS", "Chain", "ChainOp", "ChainSource", "OpName", "write_chain"]
