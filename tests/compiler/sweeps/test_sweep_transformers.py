"""Holds each family's expansion against the modules that transformers builds, on PyTorch's meta device.

CUBELINE_MODEL_TRIALS sets the number of random configurations for each family.
"""

import copy
import dataclasses
import json
import os
import random
import re
from collections import Counter

import pytest
from cubeline.compiler import CubelineError
from cubeline.compiler.sweeps.models.checkpoint import Checkpoint
from cubeline.compiler.sweeps.models.decoder import parts
from cubeline.compiler.sweeps.models.families import families, wrappers
from cubeline.compiler.sweeps.models.scores import Scores

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

pytestmark = pytest.mark.filterwarnings("ignore")
TRIALS = int(os.environ.get("CUBELINE_MODEL_TRIALS", "5"))
FAMILIES = sorted({family.name for family in families().values()})
HOLDERS = sorted(set(families()) - set(FAMILIES) - {"kimi_k2", "gpt-sw3"})

FUSED = [
    {"q_proj", "q_gate_proj", "k_proj", "v_proj"},
    {"query", "key", "value"},
    {"Wq", "Wk", "Wv"},
    {"gate_proj", "up_proj"},
    {"gate_proj", "kv_proj"},
    {"in_proj_qkv", "in_proj_z"},
    {"in_proj_b", "in_proj_a"},
]
"""Layers of one module that have the same input, and which a serving engine runs as one."""
ROLES = {
    "router": r"(mlp|moe|feed_forward)\.gate(\.|$)|\brouter\b|shared_expert_gate",
    "shared_expert": r"shared_(experts?|mlp)",
    "indexer": "indexer",
    "compressor": "compressor",
    "residual": r"altup|laurel|per_layer|_hc\b|hc_head|hyper_connection|project_(in|out)|\bple\b",
    "attention": r"attn|attention",
    "mlp": "",
}
"""By the first of these that a weight's path matches."""
INPUTS_FIRST = {"Conv1D", "GptOssExperts", "Llama4TextExperts", "AriaExperts", "ErgoExperts"}
"""The classes that keep a weight as inputs × outputs."""
SOUND_REFUSALS = "do not add up|each token goes to|(per_tok|moe_k|top_k_experts) is missing|is not supported with"
"""Of models that transformers builds: those that it could not run, and those with layers that we do not know."""


def built(entries):
    """The model, or None if transformers rejects the configuration."""
    family = entries["model_type"]
    try:
        config = transformers.CONFIG_MAPPING[family].from_dict(copy.deepcopy(entries))
        with torch.device("meta"):
            if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
                return transformers.AutoModelForCausalLM.from_config(config)
            if holders := [name for name in HOLDERS if families()[name].name == family]:  # Only they have a head.
                config = transformers.AutoConfig.for_model(holders[-1], text_config=copy.deepcopy(entries))
            is_causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
            kind = transformers.AutoModelForCausalLM if is_causal else transformers.AutoModelForImageTextToText
            return kind.from_config(config)
    except Exception as error:
        print("transformers rejects it:", repr(error)[:300])
        return None


def weights_of(model):
    """Each weight that is multiplied, with its module's path and its own name."""
    modules = dict(model.named_modules())
    language = {path: module for path, module in modules.items() if re.search("language_model|text_model", path)}
    heads = {path: module for path, module in modules.items() if path == "lm_head"}
    for path, module in (language | heads if language else modules).items():
        is_lookup = isinstance(module, torch.nn.Embedding | torch.nn.Conv1d) or "Norm" in type(module).__name__
        if is_lookup or re.search("image_|visual|vision|audio|img_temporal", path):
            continue
        own = dict(module.named_parameters(recurse=False))
        for name, weight in own.items():
            if weight.ndim < 2 or not weight.numel() or re.search("bias|A_log|_ape$", name):
                continue
            *matrices, outputs, inputs = weight.shape
            layout = "row" if type(module).__name__ in INPUTS_FIRST else "col"
            if layout == "row":
                inputs, outputs = outputs, inputs
            groups = getattr(module, "n_groups", 1) if "Grouped" in type(module).__name__ else 1
            full = path.removesuffix(".linear") if name == "weight" else f"{path}.{name}"
            role = next(role for role, pattern in ROLES.items() if re.search(pattern, full))
            role = "expert" if matrices else role if re.search(r"\.\d+\.", full) or role == "residual" else "head"
            bias = ("bias" if name == "weight" else f"{name}_bias") in own
            yield full, (role, matrices[0] if matrices else groups, inputs, bias, layout), outputs // groups


def expected(model):
    found = list(weights_of(model))
    paths, outputs = {path for path, _, _ in found}, Counter()
    for path, kind, width in found:
        parent, _, name = path.rpartition(".")
        groups = [{"k_proj", "v_proj"}] if "cross_attn" in parent else FUSED
        present = ({each for each in group if f"{parent}.{each}" in paths} for group in groups if name in group)
        outputs[parent, min(max(present, key=len, default=[name])), kind] += width
    return Counter((*kind, width) for (_, _, kind), width in outputs.items())


def expanded(entries):
    found = Counter()
    for linear, copies in parts(Checkpoint(entries).language_model(tp=1)).items():
        if isinstance(linear, Scores):
            continue
        found[linear.role.value, linear.matrices, linear.inputs, linear.bias, linear.layout, linear.outputs] += copies
    return found


def compare(entries):
    """False if either side rejects the configuration for a sound reason."""
    try:
        ours = expanded(entries)
    except CubelineError as error:
        assert re.search(SOUND_REFUSALS, str(error)) or built(entries) is None, f"{error}: {entries}"  # noqa: PT017
        return False
    if (model := built(entries)) is None:
        return False
    theirs = expected(model)
    assert ours == theirs, f"only ours: {dict(ours - theirs)}; only theirs: {dict(theirs - ours)}; {entries}"
    return True


WITHOUT_DEFAULTS = {
    "cohere_compass_text": {"rope_parameters": {"full_attention": {"rope_type": "default", "rope_theta": 1e4}}},
    "deepseek_v2": {"num_experts_per_tok": 6},
    "dots1": {"n_routed_experts": 16, "n_shared_experts": 2, "num_experts_per_tok": 4},
    "gemma4_text": {"num_experts": 16, "top_k_experts": 2, "moe_intermediate_size": 704},
    "hunyuan_v1_dense": {"head_dim": 128},
    "hunyuan_v1_moe": {"head_dim": 128},
    "ministral": {"head_dim": 128},
    "nemotron": {"num_key_value_heads": 8},
}
"""What a model needs, and its class has no default for."""
SIGLIP = {"model_type": "siglip_vision_model", "num_hidden_layers": 1}
OTHER_TOWERS = {"aya_vision": SIGLIP, "fast_vlm": SIGLIP, "perception_lm": SIGLIP | {"model_args": {"embed_dim": 768}}}
"""For the wrappers whose own vision tower needs timm, or cannot be built with its defaults."""


def saved(family):
    return json.loads(transformers.AutoConfig.for_model(family, **WITHOUT_DEFAULTS.get(family, {})).to_json_string())


DEPTH = ("num_hidden_layers", "n_layer", "n_layers", "num_layers")
WIDTH = ("hidden_size", "n_embd", "d_model")
HEADS = ("num_attention_heads", "n_head", "n_heads", "num_heads", "attention_heads")
PLACES = r"first_k|_step$|_interval$|_freq$|_offset$|layer_(start|end)|dense_(layers|blocks)|kv_shared"
UNTOUCHED = r"token_|_version|tie_word|^(num_labels|output_[ah]|return_dict|is_encoder|chunk_size|n_group|topk_group)"
BOUND = r"indexer_(kv_heads|budget|compress_ratio)|index_(topk|kpool)$|ngram"
"""Sizes that transformers accepts only in a few combinations."""
FOREIGN_SIZES = (
    "head_dim", "num_key_value_heads", "intermediate_size", "moe_intermediate_size", "shared_intermediate_size",
    "first_k_dense_replace", "moe_layer_freq", "decoder_sparse_step", "q_lora_rank", "kv_lora_rank", "v_head_dim",
    "global_head_dim", "num_global_key_value_heads", "full_attention_interval", "index_topk_freq",
    "index_skip_topk_offset", "num_kv_shared_layers", "output_vocab_size",
)  # fmt: skip
FOREIGN_EXPERTS = (
    "num_experts", "num_local_experts", "n_routed_experts", "n_shared_experts", "num_shared_experts",
    "shared_expert_intermediate_size",
)  # fmt: skip
FOREIGN_FLAGS = ("attention_bias", "mlp_bias", "qkv_bias", "use_qkv_bias", "use_bias", "bias", "multi_query")
"""Keys that some families read and others must ignore."""


def random_size(key, depth, rng):
    if re.search(PLACES, key):
        return rng.randint(1, max(1, depth // 2))
    if re.search("per_tok|top_?k|moe_k$|shared_experts|_mult$|hc_count|altup_num|multiple_size", key):
        return rng.randint(1, 3)
    if re.search("(key_value|kv|key)_heads|o_groups", key):
        return rng.choice([1, 2, 4])
    return 8 * rng.randint(1, 40)


def random_layers(family, entries, depth, rng):
    """The settings that describe layers one by one, in each form that checkpoints have."""

    def each(*choices):
        return [rng.choice(choices) for _ in range(depth)]

    def some():
        return [layer for layer in range(depth) if rng.random() < 0.4]

    kinds = set(entries.get("layer_types") or [])
    kinds |= {"deepseek_v4": {"sliding_attention"}, "minimax_m3_vl_text": {"indexed_attention"}}.get(family, set())
    linear = some()
    options = {
        "layer_types": each(*sorted(kinds)) if kinds else None,
        "mlp_layer_types": each("moe", "hash_moe") if family == "deepseek_v4" else each("dense", "sparse"),
        "mlp_only_layers": some(),
        "moe_layers": some(),
        "cross_attention_layers": some(),
        "indexer_types": ["full", *each("full", "shared")[1:]],
        "index_topk_pattern": "F" + "".join(each("F", "S")[1:]),
        "compress_ratios": each(0, 4, 128),
        "num_attention_heads_per_layer": each(8, 16, 24),
        "ple_layer_ids": [1],
        "sparse_attention_config": {
            "sparse_attention_freq": each(0, 1),
            "sparse_num_index_heads": 2,
            "sparse_index_dim": 48,
        },
        "linear_attn_config": {
            "kda_layers": [layer + 1 for layer in linear],
            "full_attn_layers": [layer + 1 for layer in range(depth) if layer not in linear],
            "head_dim": 24,
            "num_heads": 6,
        },
    }
    if family == "gemma3n_text":
        options["intermediate_size"] = each(64, 96)
    if family.startswith("gemma4"):
        options["per_layer_config"] = {f"{layer:02}": {"head_dim": 48, "num_key_value_heads": 2} for layer in some()}
    chosen = {key: value for key, value in options.items() if value is not None and rng.random() < 0.4}
    if family == "minimax_m3_vl_text":
        chosen["moe_layer_freq"] = rng.choice([None, each(0, 1)])
    if family == "gpt_neo":
        chosen["attention_types"] = [[["global"], depth]]
    return chosen


def perturbed(family, rng):
    """Changes every size and switch that the class has, whether or not we read it, and drops or adds a few."""
    entries, depth, heads = saved(family), rng.randint(2, 7), rng.choice([4, 8, 16])
    fields = {field.name: str(field.type) for field in dataclasses.fields(transformers.CONFIG_MAPPING[family])}
    changed = {}
    for key, value in entries.items():
        is_size = type(value) is int or (value is None and fields.get(key, "").startswith("int"))
        if key in DEPTH + WIDTH + HEADS:
            changed[key] = depth if key in DEPTH else heads if key in HEADS else heads * 16 * rng.randint(1, 9)
        elif isinstance(value, list) or key in ("per_layer_config", "qk_head_dim", "n_embed"):
            continue
        elif key == "vocab_size":
            changed[key] = value + rng.randint(0, 99)
        elif re.search(f"{UNTOUCHED}|{BOUND}", key) or not (is_size or isinstance(value, bool)):
            changed[key] = value
        elif rng.random() < 0.15 and key not in WITHOUT_DEFAULTS.get(family, {}):
            if rng.random() < 0.5 and is_size and "None" in fields.get(key, ""):
                changed[key] = None
        else:
            changed[key] = random_size(key, depth, rng) if is_size else rng.random() < 0.5
    has_experts = any("expert" in key for key in entries)
    foreign = {
        key: random_size(key, depth, rng) for key in FOREIGN_SIZES + FOREIGN_EXPERTS * has_experts if rng.random() < 0.2
    }
    foreign |= {key: True for key in FOREIGN_FLAGS if rng.random() < 0.3}
    if family == "helium":
        changed["head_dim"] = changed["hidden_size"] // heads
    if family == "glm5_next_text":
        changed |= {"num_key_value_heads": heads, "qk_rope_head_dim": 0}
    return foreign | changed | random_layers(family, entries, depth, rng)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_default_configuration(family):
    entries = saved(family)
    assert compare(entries)
    only_the_type = {"model_type": family, **WITHOUT_DEFAULTS.get(family, {})}
    assert expanded({"text_config": only_the_type}) == expanded(entries)


@pytest.mark.parametrize("family", FAMILIES)
def test_random_configurations(family):
    rng = random.Random(family)
    compared = 0
    for _ in range(20 * TRIALS):
        compared += compare(perturbed(family, rng))
        if compared == TRIALS:
            return
    pytest.fail(f"only {compared} configurations could be compared")


@pytest.mark.parametrize("wrapper", HOLDERS)
def test_a_multimodal_model_holds_the_family_that_lists_it(wrapper):
    config = transformers.AutoConfig.for_model(wrapper)
    assert config.get_text_config().model_type == families()[wrapper].name
    assert expanded(json.loads(config.to_json_string())) == expanded(
        json.loads(config.get_text_config().to_json_string())
    )


@pytest.mark.parametrize("wrapper", sorted(wrappers()))
def test_a_wrapper_leaves_its_language_model_as_it_is(wrapper):
    config = transformers.AutoConfig.for_model(wrapper)
    if wrapper in OTHER_TOWERS:
        config.vision_config = transformers.AutoConfig.for_model(**OTHER_TOWERS[wrapper])
    kinds = (transformers.AutoModelForMultimodalLM, transformers.AutoModelForSeq2SeqLM)
    with torch.device("meta"):
        model = next(kind for kind in kinds if type(config) in kind._model_mapping).from_config(config)
    assert expanded(json.loads(config.to_json_string())) == expected(model)


@pytest.mark.parametrize("family", ["qwen3_moe", "mistral", "gemma2", "gpt_oss", "falcon"])
def test_the_cache_is_as_large_as_the_one_that_a_forward_pass_fills(family):
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 32}
    more = {"num_key_value_heads": 2, "intermediate_size": 32, "moe_intermediate_size": 8, "sliding_window": 6}
    config = transformers.AutoConfig.for_model(family, **sizes, **({} if family == "falcon" else more))
    with torch.no_grad():
        cache = transformers.AutoModel.from_config(config)(torch.ones(1, 10, dtype=int)).past_key_values
    # Between steps, a sliding layer drops the key that the next query will not see.
    tokens = [layer.keys.shape[2] + layer.is_sliding for layer in cache.layers]
    theirs = sum(
        n * (x.keys[:, :, 0].numel() + x.values[:, :, 0].numel()) for n, x in zip(tokens, cache.layers, strict=True)
    )
    found = parts(Checkpoint(config.to_dict()).language_model(tp=1))
    assert sum(x.cached * x.kept(10) * copies for x, copies in found.items() if isinstance(x, Scores)) == theirs
