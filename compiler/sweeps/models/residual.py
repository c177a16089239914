"""Linear layers on the residual stream itself, and the head at its end. Only the head is split among chips."""

from collections.abc import Iterator

from ....dialects.errors import LimitError
from ....dialects.machine import ceil_div
from .config import Config
from .linear import Linear, Role

_MAX_STREAMS = 1000


def head(config: Config) -> Iterator[Linear]:
    hidden = config.hidden
    width = config.count("word_embed_proj_dim") or hidden
    if width != hidden:
        yield Linear("project_in", Role.RESIDUAL, width, hidden)
        yield Linear("project_out", Role.RESIDUAL, hidden, width)
    vocabulary = config.count("output_vocab_size") or config.size("vocab_size")
    yield Linear("lm_head", Role.HEAD, width, ceil_div(vocabulary, config.tp), config.flag("head_bias"))


def hyper_connections(config: Config, layer: int) -> Iterator[Linear]:
    """Attention and the MLP each weigh the streams that they read and write, and may mix them too."""
    streams = config.size("hc_mult")
    outputs = 2 * streams + (streams**2 if config.flag("mixes_streams") else 0)
    yield from 2 * [Linear("hyper_connection", Role.RESIDUAL, streams * config.hidden, outputs)]


def hyper_head(config: Config) -> Iterator[Linear]:
    streams = config.size("hc_mult")
    yield Linear("hyper_head", Role.RESIDUAL, streams * config.hidden, streams)


def gated_residuals(config: Config, layer: int) -> Iterator[Linear]:
    """Qwen 4's hyper-connections, one for attention and one for the MLP."""
    streams = config.size("hc_count")
    inject = Linear("hyper_connection.inject", Role.RESIDUAL, streams * config.hidden, streams)
    yield from 2 * [*stream_mixer(config), inject]


def stream_mixer(config: Config) -> Iterator[Linear]:
    width, rank = config.size("hc_count") * config.hidden, config.size("hc_lowrank")
    yield Linear("hyper_connection.down", Role.RESIDUAL, width, rank)
    yield Linear("hyper_connection.up", Role.RESIDUAL, rank, width)


def ngram_input(config: Config, layer: int) -> Iterator[Linear]:
    if layer + 1 in (config.listed("ple_layer_ids") or []):
        width = config.count("ple_embed_dim") or config.hidden
        yield Linear("ple.key_proj", Role.RESIDUAL, width, config.size("hc_count") * config.hidden)
        yield Linear("ple.value_proj", Role.RESIDUAL, width, config.hidden)


def per_layer_input(config: Config, layer: int) -> Iterator[Linear]:
    """Gemma gives each layer a small embedding of its own."""
    if width := config.count("hidden_size_per_layer_input"):
        yield Linear("per_layer_input_gate", Role.RESIDUAL, config.hidden, width)
        yield Linear("per_layer_projection", Role.RESIDUAL, width, config.hidden)


def per_layer_embeddings(config: Config) -> Iterator[Linear]:
    if width := config.count("hidden_size_per_layer_input"):
        yield Linear("per_layer_model_projection", Role.RESIDUAL, config.hidden, config.layers * width)


def altup(config: Config, layer: int) -> Iterator[Linear]:
    """Gemma 3n predicts several streams before each layer, and corrects them after it."""
    streams = config.size("altup_num_inputs")
    yield Linear("altup.modality_router", Role.RESIDUAL, config.hidden, streams, calls=2)
    yield Linear("altup.prediction_coefs", Role.RESIDUAL, streams, streams**2)
    yield Linear("altup.correction_coefs", Role.RESIDUAL, streams, streams)


def altup_projections(config: Config) -> Iterator[Linear]:
    """Into each stream but the first, and back."""
    if (streams := config.size("altup_num_inputs")) > _MAX_STREAMS:
        raise LimitError(f"altup_num_inputs is {streams:,}, and the limit is {_MAX_STREAMS:,}")
    for name in ("altup_projections", "altup_unembed_projections"):
        yield from (streams - 1) * [Linear(name, Role.RESIDUAL, config.hidden, config.hidden)]


def laurel(config: Config, layer: int) -> Iterator[Linear]:
    rank = config.size("laurel_rank")
    yield Linear("laurel.linear_left", Role.RESIDUAL, config.hidden, rank)
    yield Linear("laurel.linear_right", Role.RESIDUAL, rank, config.hidden)
