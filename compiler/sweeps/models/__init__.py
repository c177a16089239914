"""Expands a Hugging Face `config.json` to the linear layers that transformers builds from it."""
