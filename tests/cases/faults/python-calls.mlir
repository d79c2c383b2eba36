// Each line starts as an op of an unknown dialect would.
// SAYS: this is not MLIR
torch.reshape(x, (2, 3))
x.view(6)
