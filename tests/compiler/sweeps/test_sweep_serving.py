import json
from collections import Counter
from pathlib import Path

import pytest
from cubeline.compiler import Attention, InputError, Matmul, chip_named, compile, sweep
from cubeline.compiler.sweeps.models.routing import Routing, group_sizes
from cubeline.compiler.sweeps.models.serving import Serving
from cubeline.compiler.sweeps.reading.models import read_model
from cubeline.passes.analysis.legality import check_supported

EXAMPLES = Path(__file__).parents[3] / "examples"
LLAMA, QWEN = (json.loads((EXAMPLES / f"{name}_config.json").read_text()) for name in ("llama", "qwen3_235b"))
DEEPSEEK = {"text_config": {"model_type": "deepseek_v3"}}
TINY = QWEN | {"num_hidden_layers": 2, "hidden_size": 128, "num_attention_heads": 4, "vocab_size": 256}
TINY |= {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 128, "head_dim": 32}


def deploy(config, dtype=None, tp=1, ep=1, target="910B2", **serving):
    model, chip = read_model("", config, Serving(**serving)).model, chip_named(target)
    return model.deploy(tp, ep, dtype or model.own_dtype(chip), chip)


def problems(*arguments, **options):
    return {layer.name: layer.problem for layer in deploy(*arguments, **{"batch": 4} | options).layers}


@pytest.mark.parametrize(("config", "kilobytes"), [(LLAMA, 131.072), (DEEPSEEK, 70.272)])
def test_the_cache_has_its_well_known_size_for_each_token(config, kilobytes):
    """DeepSeek's is in table 1 of "Insights into DeepSeek-V3" (Zhao et al., 2025)."""
    assert deploy(config, batch=1, context=1000).kv_bytes == {1: round(kilobytes * 10**6)}


def test_a_window_limits_the_cache_and_the_keys_that_are_read():
    config = LLAMA | {"layer_types": ["sliding_attention", "full_attention"] * 16, "sliding_window": 100}
    held = deploy(config, batch=1, context=1000)
    assert held.kv_bytes[1] == 16 * 4096 * (100 + 1000)
    assert [x.problem.kv_len for x in held.layers if x.name == "attention"] == [100, 1000]


def test_decoding_absorbs_latent_attention_and_a_prefill_does_not():
    decode, prefill = (deploy(DEEPSEEK, tp=8, batch=4, tokens=(tokens,), context=4096) for tokens in (4, 1024))
    absorbed, expanded = ({layer.name: layer.problem for layer in each.layers} for each in (decode, prefill))
    assert absorbed["attention"] == Attention(4, 16, 1, 1, 4096, 576, 512, dtype="bf16", latent=True)
    assert absorbed["kv_b_proj.keys"] == Matmul(4, 512, 128, batch=16, dtype="bf16")
    assert expanded["attention"] == Attention(4, 16, 16, 256, 4096, 192, 128, causal=True, dtype="bf16")
    assert expanded["kv_b_proj"].m == 4 * 4096
    assert (decode.weights, decode.weight_bytes) == (prefill.weights, prefill.weight_bytes)


def test_attention_of_another_kind_is_named_as_left_out():
    notes = deploy({"text_config": {"model_type": "qwen3_next"}}, context=64).notes
    assert any("linear, compressed or cross-attention in 36 layers" in note for note in notes)


@pytest.mark.parametrize(("tp", "ep", "groups", "channels"), [(8, 1, 128, 192), (8, 8, 16, 1536), (8, 2, 64, 384)])
def test_experts_are_shared_out_and_then_split(tp, ep, groups, channels):
    problem = problems(QWEN, tp=tp, ep=ep)["experts.down_proj"]
    assert (problem.groups, problem.k) == (groups, channels)
    assert deploy(QWEN, tp=tp, ep=ep).weights == deploy(QWEN, tp=tp).weights


def test_replicas_send_their_tokens_to_the_same_experts():
    rows = problems(QWEN, tp=2, ep=8, batch=1000)["experts.down_proj"].m
    assert 1 < rows / (4 * 1000 * 8 / 8) < 1.1


def test_a_routing_keeps_every_row_and_skew_makes_it_uneven():
    even, skewed = (group_sizes(Routing(128, 8), 4096, skew) for skew in (0, 1))
    assert sum(even) == sum(skewed) == 4096 * 8
    assert max(even) < 1.3 * 256 < 10 * 256 < max(skewed) <= 4096
    assert sum(group_sizes(Routing(128, 8), 10**6, 0)) == 8 * 10**6
    active = sum(size > 0 for size in group_sizes(Routing(128, 8), 16, 0))
    assert active == pytest.approx(128 * (1 - (1 - 8 / 128) ** 16), rel=0.1)


@pytest.mark.parametrize(
    ("scheme", "types", "bits"),
    [
        ("w8a8", ("i8", "i8"), 8),
        ("w8a16", ("bf16", "i8"), 8),
        ("w4a16", ("bf16", "i4"), 4 + 16 / 128),
        ("w4a8", ("i8", "i4"), 4 + 32 / 256),
        ("fp8", ("f8e4m3", "f8e4m3"), 8),
        ("mxfp4", ("f4e2m1", "f4e2m1"), 4 + 8 / 32),
    ],
)
def test_a_scheme_spares_the_router_and_the_head(scheme, types, bits):
    held, found = deploy(QWEN, scheme, target="950PR"), problems(QWEN, scheme, target="950PR")
    assert held.error is None
    check_supported(found.get("o_proj.quantise", found["o_proj"]).problem, chip_named("950PR"))
    assert {found[name].problem.b.dtype.name for name in ("router", "lm_head")} == {"bf16"}
    for name in ("qkv_proj", "experts.down_proj"):
        assert tuple(each.dtype.name for each in found[name].operands[:2]) == types
        assert (f"{name}.quantise" in found) == (types[0] != "bf16")
    wide = 2 * 151936 * 4096 + 94 * 128 * 4096
    assert held.weight_bytes == pytest.approx(2 * wide + (235.1e9 - wide) * bits / 8, rel=0.003)


def test_a_type_that_the_chip_lacks_fails_as_a_whole():
    assert "cannot multiply i4 by i4" in deploy(LLAMA, "i4", target="950PR", context=8).error


INT8 = {"num_bits": 8, "type": "int"}


@pytest.mark.parametrize(
    ("given", "fields"),
    [
        ({"quant_method": "awq", "bits": 4, "group_size": 64}, {"dtype_b": "i4", "scale_group": 64, "offsets": True}),
        ({"quant_method": "gptq", "bits": 8, "group_size": -1}, {"dtype_b": "i8", "scale_group": None}),
        ({"quant_method": "fp8", "weight_block_size": [128, 128]}, {"dtype": "f8e4m3", "mode": "block"}),
        ({"quant_method": "fp8"}, {"dtype": "f8e4m3", "scale": "token_channel"}),
        ({"quant_method": "mxfp4", "modules_to_not_convert": ["model.layers.*.self_attn"]}, {"dtype": "bf16"}),
        (
            {
                "quant_method": "compressed-tensors",
                "config_groups": {"0": {"weights": INT8, "input_activations": INT8}},
            },
            {"dtype": "i8", "scale": "token_channel"},
        ),
    ],
)
def test_the_files_own_scheme_is_applied(given, fields):
    problem = problems(LLAMA | {"quantization_config": given}, target="950PR")["o_proj"]
    assert {name: getattr(problem, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("given", "dtype", "words"),
    [
        ({"quant_method": "bitsandbytes"}, None, "not applied, since its quant_method is bitsandbytes"),
        ({"quant_method": "gptq", "bits": 3}, None, "since it is w3a16"),
        ({"quant_method": "fp8"}, None, "which 910B2 cannot run, so it is in bf16"),
        ({"quant_method": "awq", "modules_to_not_convert": ["layers.0.mlp"]}, None, "such as layers.0.mlp"),
        (None, "i4", "i4 means W4A4 in every layer"),
    ],
)
def test_what_is_not_as_the_user_may_think_is_said(given, dtype, words):
    assert any(words in note for note in deploy(LLAMA | {"quantization_config": given}, dtype).notes)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (QWEN, {"tp": 4, "ep": 6}, "one of them must divide the other"),
        (QWEN, {"ep": 3}, "does not divide the 128 experts"),
        (QWEN, {"tp": [4, 3]}, "does not divide the 64 attention heads"),
        (LLAMA, {"ep": 2}, "has no experts"),
        (LLAMA, {"batch": 3, "tokens": 16}, "cannot share 16 tokens"),
        (LLAMA, {"batch": 1, "tokens": 16, "context": 8}, "8 is too short"),
        (QWEN, {"skew": float("nan")}, "skew"),
        ([(16, 16, 16)], {"context": 8}, "only to a model"),
        ([(16, 16, 16)], {"dtype": "w8a8"}, "only to a model"),
        ([(16, 16, 16)], {"pins": "cores"}, "pins is a dict"),
        ([(16, 16, 16)], {"layout_b": "diagonal"}, "layout_b is one of"),
    ],
)
def test_what_makes_no_sense_is_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        sweep(source, **options)


def test_the_fastest_that_fits_is_named_and_each_row_is_its_own_kernels_time(read):
    chip = chip_named("910B2").replace(hbm_capacity_bytes=1_100_000)
    result = sweep(TINY, chip, "catlass", dtype=["bf16", "w8a8", "fp8"], batch=4, context=32, workers=1)
    assert "bf16 is fastest" in repr(result)
    assert "but it does not fit. The fastest that fits is w8a8" in repr(result)
    assert [error.split(":")[0] for error in result.errors] == ["fp8 on 910B2 (modified)"]
    wide, narrow, _ = result.as_dict()["totals"]
    assert (wide["fits"], narrow["fits"], wide["kv_bytes"]) == (False, True, 4 * 32 * 2 * 2 * 4 * 32 * 2)
    assert Counter(row["kind"] for row in result.as_dict()["rows"] if row["time_us"])["quantise"] == 4

    row = next(row for row in result.rows if row.layer.role == "expert")
    assert row.time_us == compile(row.problem, chip, "catlass").profile(group_sizes=row.layer.group_sizes).time_us
    assert len(read(result.to_csv()).layers) == sum(isinstance(row.problem, Matmul) for row in result.rows)


@pytest.mark.parametrize(
    ("family", "keys", "bytes_per_token", "kept"),
    [
        ("gemma2", {}, 4096, 13 * 4096 + 13 * 32768),
        ("gemma3_text", {"sliding_window": 1024}, 4096, 22 * 1024 + 4 * 32768),
        ("llama4_text", {"attention_chunk_size": 8192, "no_rope_layers": []}, 4096, 36 * 8192 + 12 * 32768),
    ],
)
def test_a_file_without_layer_types_has_its_familys_windows(family, keys, bytes_per_token, kept):
    config = {"text_config": {"model_type": family, **keys}}
    assert deploy(config, batch=1, context=32768).kv_bytes[1] == bytes_per_token * kept


@pytest.mark.parametrize(
    ("keys", "elements"),
    [
        ({"model_type": "gemma2"}, 0),
        ({"model_type": "gemma2", "tie_word_embeddings": False}, 256_000 * 2304),
        ({"model_type": "llama"}, 32_000 * 4096),
        ({"model_type": "gemma3n_text"}, 262_144 * 35 * 256),
    ],
)
def test_embedding_tables_are_counted_once(keys, elements):
    held = deploy({"text_config": keys})
    assert held.weight_bytes == 2 * (held.weights + elements)
