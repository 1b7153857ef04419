"""The T5 scorer: tokens, weights, the CPU runtime and the torch network."""
