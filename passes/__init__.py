"""IR-to-IR passes, one per file. `pipeline` orders them."""
