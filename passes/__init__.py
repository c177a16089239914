"""IR-to-IR passes. `pipeline` orders them."""
