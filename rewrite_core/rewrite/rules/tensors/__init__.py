"""Rules for the tensor ops that copy or compute: pad, concat, pack, unpack, linalg and elementwise arithmetic."""
