"""What every HTTP request passes through, whichever route answers it."""
