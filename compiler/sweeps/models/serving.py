"""A model as it is served: the kernels of one chip in a forward pass, and the bytes that the chip holds."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ....dialects.errors import CubelineError, InputError, UnsupportedError
from ....dialects.machine import Chip, ceil_div, dtype_named
from ....dialects.support.attributes import convert
from ....passes.analysis.legality import check_supported
from ...problems.matmul import Matmul
from ...reports.words import counted
from ..quantise import Quantise
from ..workload import Deployment, Layer, retyped
from .checkpoint import Checkpoint
from .config import Config, table
from .decoder import parts
from .linear import Linear, Role
from .routing import group_sizes
from .schemes import SCHEMES, Scheme, scheme_in
from .scores import Part, Scores

DEFAULT_TOKENS = (16, 2048)
"""A step of decoding, and a prefill."""
_LONGEST_DECODE = 8
"""Queries for each sequence, as with speculative decoding. Up to here, latent attention is absorbed."""
_MAX_SKEW = 10
_TIMED_AS = {"f4e2m1": "f8e4m3"}
"""The vector dialect has no conversion to 4-bit floats."""


@dataclass(frozen=True)
class Serving:
    """What a sweep is told of a `config.json`, and of no other source."""

    tokens: tuple[int, ...] = ()
    tp: tuple[int, ...] = ()
    ep: tuple[int, ...] = ()
    batch: int | None = None
    context: int | None = None
    skew: float | None = None

    def __post_init__(self) -> None:
        for name in ("tokens", "tp", "ep"):
            object.__setattr__(self, name, tuple(_positive(name, each) for each in getattr(self, name)))
        for name in ("batch", "context"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, _positive(name, getattr(self, name)))
        if self.skew is not None and not 0 <= convert("skew", self.skew, float) <= _MAX_SKEW:
            raise InputError(f"skew is {self.skew}, and must be from 0 to {_MAX_SKEW}")
        for tokens in self.passes:
            if self.batch and tokens % self.batch:
                raise InputError(f"a batch of {self.batch:,} sequences cannot share {tokens:,} tokens evenly")
            if self.context and tokens // (self.batch or tokens) > self.context:
                raise InputError(f"a sequence's new tokens are part of its context, so {self.context:,} is too short")

    @property
    def passes(self) -> tuple[int, ...]:
        """The tokens of each forward pass."""
        if self.tokens:
            return self.tokens
        return (self.batch or DEFAULT_TOKENS[0],) if self.batch or self.context else DEFAULT_TOKENS


def _positive(name: str, value: object) -> int:
    number: int = convert(name, value, int)
    if number < 1:
        raise InputError(f"{name} is {number}, and must be at least 1")
    return number


class ServedModel:
    def __init__(self, checkpoint: Checkpoint, dtype: str, serving: Serving) -> None:
        self._checkpoint, self._dtype, self._serving = checkpoint, dtype, serving
        self._config = checkpoint.language_model(tp=1)
        self._own_scheme, self._scheme_notes = _own_scheme(checkpoint, dtype)

    def own_dtype(self, chip: Chip) -> str | None:
        """The file's scheme, if it has one that the chip can run."""
        return self._own_scheme.name if self._own_scheme and not self._refusal(self._own_scheme, chip) else None

    def deploy(self, tp: int, ep: int, dtype: str | None, chip: Chip) -> Deployment:
        """`dtype` is an element type, a scheme, or None for the type of the unquantised model."""
        if tp % ep and ep % tp:
            raise InputError(f"tp is {tp} and ep is {ep}, but one of them must divide the other")
        is_own = self._own_scheme and self._own_scheme.name == dtype
        scheme = self._own_scheme if is_own else SCHEMES.get(dtype or "")
        config, serving = replace(self._config, tp=tp, ep=ep), self._serving
        layers: list[Layer] = []
        kv_bytes: dict[int, int] = {}
        found = Counter[Part]()
        for tokens in serving.passes:
            batch = serving.batch or tokens
            is_decode = bool(serving.context) and tokens // batch <= _LONGEST_DECODE
            found = parts(replace(config, absorbs=is_decode))
            for part, copies in found.items():
                layers += self._layers(part, copies, tokens, max(ep // tp, 1), scheme or dtype)
            if context := serving.context:
                cached = sum(
                    x.cached * x.kept(context) * copies for x, copies in found.items() if isinstance(x, Scores)
                )
                kv_bytes[tokens] = dtype_named(self._dtype).bytes(batch * cached)

        linears = {part: copies for part, copies in found.items() if isinstance(part, Linear)}
        if ep > 1 and not any(linear.routing for linear in linears):
            raise InputError(f"ep is {ep}, but this model has no experts")
        weight_bytes = sum(self._bytes(linear, scheme or dtype) * copies for linear, copies in linears.items())
        return Deployment(
            layers,
            weights=sum(linear.weights * copies for linear, copies in linears.items()),
            weight_bytes=weight_bytes + self._embedding_bytes(config),
            kv_bytes=kv_bytes,
            capacity=chip.hbm_capacity_bytes,
            notes=[*self._notes(config, found), *self._type_notes(dtype, scheme, chip)],
            error=self._refusal(scheme or dtype, chip),
        )

    def _refusal(self, form: Scheme | str | None, chip: Chip) -> str | None:
        """Why the chip cannot multiply in this form. A total of the layers that are left would mislead."""
        try:
            check_supported(self._matmul(Linear("", Role.MLP, 256, 256), 128, None, form).problem, chip)
        except CubelineError as error:
            return str(error)
        return None

    def _layers(
        self, part: Part, copies: int, tokens: int, replicas: int, form: Scheme | str | None
    ) -> Iterator[Layer]:
        """`replicas` of the rest of the model send their tokens to the same experts."""
        context, batch = self._serving.context, self._serving.batch or tokens
        if isinstance(part, Scores):
            if context:
                problem = part.attention(batch, tokens // batch, context, self._dtype)
                yield Layer("attention", problem, copies, tokens=tokens, role=Role.ATTENTION.value)
            return
        rows = batch * context if context and part.reads_cache else tokens
        sizes = None
        if part.routing:
            senders = replicas if part.routing.chips > 1 else 1
            sizes = group_sizes(part.routing, senders * tokens, self._serving.skew or 0)
            rows = sum(sizes)
        problem = self._matmul(part, rows, sizes, form)
        count, role = copies * part.calls, part.role.value
        if isinstance(form, Scheme) and form.activations and form.covers(part):
            quantise = Quantise(rows, part.inputs, self._dtype, _TIMED_AS.get(form.activations, form.activations))
            yield Layer(f"{part.name}.quantise", quantise, count, tokens=tokens, role=role)
        yield Layer(part.name, problem, count, tokens=tokens, role=role, group_sizes=sizes if problem.groups else None)

    def _matmul(self, linear: Linear, rows: int, sizes: tuple[int, ...] | None, form: Scheme | str | None) -> Matmul:
        def in_form(problem: Matmul) -> Matmul:
            if isinstance(form, Scheme):
                return form.applied_to(problem) if form.covers(linear) else problem
            return retyped(problem, form, is_model=True)

        problem = in_form(linear.matmul(rows, self._dtype))
        if sizes is None:
            return problem
        if problem.mode != "mx":
            return replace(problem, groups=len(sizes))
        active = sum(size > 0 for size in sizes)  # No grouped kernel has MX scales, so these run as a batch.
        return replace(problem, m=ceil_div(rows, active), batch=active)

    def _bytes(self, linear: Linear, form: Scheme | str | None) -> int:
        """Of the weights, with their scales, offsets and bias: the operands that do not grow with the tokens."""
        few, more = (self._matmul(linear, rows, None, form).operands for rows in (128, 256))
        fixed = (one for one, other in zip(few, more, strict=True) if one == other)
        size = sum(each.dtype.bytes(math.prod(each.shape)) for each in fixed)
        return size * linear.matrices if linear.routing else size

    def _embedding_bytes(self, config: Config) -> int:
        """A table that is tied to the head is counted with that. Gemma has a further one for each layer."""
        elements = 0 if self._checkpoint.ties_embeddings() else config.size("vocab_size") * config.hidden
        if width := config.count("hidden_size_per_layer_input"):
            elements += config.size("vocab_size_per_layer_input") * config.layers * width
        return dtype_named(self._dtype).bytes(ceil_div(elements, config.tp))

    def _notes(self, config: Config, found: Counter[Part]) -> Iterator[str]:
        linears = [part for part in found if isinstance(part, Linear)]
        scores = {part: copies for part, copies in found.items() if isinstance(part, Scores)}
        yield "Times are those of one chip. Communication, norms, activation functions and convolutions are left out."
        if left_out := self._checkpoint.left_out():
            yield f"Also left out: {'; '.join(left_out)}."
        if config.assumed:
            values = ", ".join(f"{key} = {json.dumps(value)}" for key, value in config.assumed.items())
            yield f"Not in the file, and so as in transformers: {values}."
        if any(linear.routing for linear in linears):
            skew = self._serving.skew or 0
            yield f"Experts get the rows of one random routing with a skew of {skew:g}, on the busiest chip."
        if not self._serving.context:
            yield "Attention scores and the KV cache are left out too, unless a context is given."
            return
        if (others := config.layers - sum(scores.values())) > 0:
            yield f"Not counted: the time and state of linear, compressed or cross-attention in {others:,} layers."
        if any(linear.role is Role.INDEXER for linear in linears):
            dense = "" if any(each.top_keys for each in scores) else " Attention is taken to read every key."
            yield f"Not counted: the indexer's scores and its cache.{dense}"
        has_window = config.entries.get("sliding_window") and config.entries.get("use_sliding_window", True)
        if has_window and "layer_types" not in config.entries and not any(each.window for each in scores):
            yield "The file has no layer_types to say which layers use its sliding_window, so none is taken to."

    def _type_notes(self, dtype: str | None, scheme: Scheme | None, chip: Chip) -> Iterator[str]:
        own = self._own_scheme
        if scheme is own or dtype is None:
            yield from self._scheme_notes
        if own and dtype is None:
            yield f"The checkpoint is {own.name}, which {chip.name} cannot run, so it is in {self._dtype} there."
        elif own and scheme is own:
            yield f"{own.name} is as in the file's quantization_config."
        if dtype and not scheme and (bits := dtype_named(dtype).bits) < 16:
            yield (
                f"{dtype} means W{bits}A{bits} in every layer, with the router and the head, and with activations that "
                f"are already quantised. For a real deployment give a scheme: {', '.join(SCHEMES)}."
            )


def _own_scheme(checkpoint: Checkpoint, dtype: str) -> tuple[Scheme | None, list[str]]:
    entries: Mapping[str, Any] = {"quantization_config": checkpoint.get("quantization_config")}
    if not (config := table(entries, "quantization_config")):
        return None, []
    try:
        scheme, unspared = scheme_in(config)
    except UnsupportedError as error:
        return None, [f"The quantization_config is not applied, since {error}. Layers are in {dtype}; give a scheme."]
    note = f"Quantised here, but not in the checkpoint: {counted(len(unspared), 'module')}, such as"
    return scheme, [f"{note} {module}." for module in unspared[:1]]
