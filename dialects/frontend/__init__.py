"""The ops that PyTorch and JAX print, where xDSL lacks them or misreads them."""
