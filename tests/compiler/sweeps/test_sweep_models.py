import pytest
from cubeline.compiler import CubelineError, Matmul, sweep
from cubeline.compiler.sweeps.models.families import families
from cubeline.compiler.sweeps.models.serving import Serving
from cubeline.compiler.sweeps.reading.models import read_model


def decoder(family, hidden, layers, heads, vocabulary, **more):
    sizes = {"hidden_size": hidden, "num_hidden_layers": layers, "num_attention_heads": heads}
    return {"model_type": family, "vocab_size": vocabulary, **sizes, **more}


LLAMA = decoder("llama", 4096, 32, 32, 128256, intermediate_size=14336, num_key_value_heads=8)
MIXTRAL = LLAMA | {"model_type": "mixtral", "vocab_size": 32000, "num_local_experts": 8, "num_experts_per_tok": 2}
QWEN2 = decoder("qwen2", 3584, 28, 28, 152064, intermediate_size=18944, num_key_value_heads=4)
QWEN2_MOE = decoder(
    "qwen2_moe", 2048, 24, 16, 151936, intermediate_size=5632, num_experts=60, num_experts_per_tok=4,
    moe_intermediate_size=1408, shared_expert_intermediate_size=5632,
)  # fmt: skip
QWEN3_MOE = decoder(
    "qwen3_moe", 2048, 48, 32, 151936, intermediate_size=6144, num_key_value_heads=4, head_dim=128, num_experts=128,
    num_experts_per_tok=8, moe_intermediate_size=768, mlp_only_layers=[], decoder_sparse_step=1,
)  # fmt: skip
DEEPSEEK = decoder(
    "deepseek_v3", 7168, 61, 128, 129280, intermediate_size=18432, n_routed_experts=256, n_shared_experts=1,
    num_experts_per_tok=8, moe_intermediate_size=2048, first_k_dense_replace=3, q_lora_rank=1536, kv_lora_rank=512,
    qk_nope_head_dim=128, qk_rope_head_dim=64, v_head_dim=128,
)  # fmt: skip
DEEPSEEK_LITE = DEEPSEEK | decoder(
    "deepseek_v2", 2048, 27, 16, 102400, intermediate_size=10944, n_routed_experts=64, n_shared_experts=2,
    num_experts_per_tok=6, moe_intermediate_size=1408, first_k_dense_replace=1, q_lora_rank=None,
)  # fmt: skip
GPT2 = {"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_head": 12, "n_inner": None, "vocab_size": 50257}
V4 = decoder(
    "deepseek_v4", 4096, 1, 64, 1024, head_dim=512, q_lora_rank=1024, o_lora_rank=1024, o_groups=8, n_routed_experts=8,
    num_experts_per_tok=2, moe_intermediate_size=256,
)  # fmt: skip
LLAVA = {"model_type": "llava", "torch_dtype": "float16", "text_config": {"model_type": "llama", "vocab_size": 32064}}
CHOICES = {"deepseek_v2": {"num_experts_per_tok": 6}, "dots1": {"num_experts_per_tok": 6, "n_routed_experts": 128}}
"""For which these families have no default."""


def deployed(config, tokens=1, tp=1):
    workload = read_model("", config, Serving((tokens,), (tp,)))
    return workload.model.deploy(tp, 1, None, workload.chip)


def layers(config, tokens=1, tp=1):
    return {layer.name: layer for layer in deployed(config, tokens, tp).layers}


@pytest.mark.parametrize(
    ("config", "embeddings", "billions"),
    [
        (LLAMA, 1, 8.03),
        (MIXTRAL, 1, 46.7),
        (QWEN2, 1, 7.61),
        (QWEN2_MOE, 1, 14.3),
        (QWEN3_MOE, 1, 30.5),
        (DEEPSEEK, 1, 671),
        (DEEPSEEK_LITE, 1, 15.7),
        (GPT2, 0, 0.124),
        (LLAVA, 1, 6.74),
    ],
)
def test_the_weights_add_up_to_the_model_s_well_known_size(config, embeddings, billions):
    """An embedding table is no matmul, and is as large as the head."""
    found = layers(config)
    sizes = {name: x.count * x.problem.problem.b.batch * x.problem.n * x.problem.k for name, x in found.items()}
    assert (sum(sizes.values()) + embeddings * sizes["lm_head"]) / 1e9 == pytest.approx(billions, rel=0.004)


def test_tensor_parallelism_splits_outputs_and_then_inputs():
    found = {name: (x.problem.n, x.problem.k, x.count) for name, x in layers(LLAMA, tp=4).items()}
    assert found == {
        "qkv_proj": (1536, 4096, 32),
        "o_proj": (4096, 1024, 32),
        "gate_up_proj": (7168, 4096, 32),
        "down_proj": (4096, 3584, 32),
        "lm_head": (32064, 4096, 1),
    }


def test_what_cannot_be_split_is_on_every_chip():
    assert layers(LLAMA, tp=16)["qkv_proj"].problem.n == (2 + 1 + 1) * 128
    found = layers(DEEPSEEK, tp=8)
    assert [found[name].problem.n for name in ("q_a_proj", "kv_a_proj_with_mqa", "router")] == [1536, 576, 256]
    assert found["q_b_proj"].problem.n == 16 * 192


def test_tokens_spread_over_the_experts():
    layer = layers(MIXTRAL, 100)["experts.down_proj"]
    assert (layer.problem.groups, layer.problem.m, sum(layer.group_sizes)) == (8, 200, 200)


def test_dense_layers_among_sparse_ones():
    found = layers(QWEN3_MOE | {"decoder_sparse_step": 2, "mlp_only_layers": [0, 1]})
    assert (found["down_proj"].count, found["router"].count) == (25, 23)


def test_types_biases_and_layouts():
    assert layers(LLAVA)["o_proj"].problem == Matmul(1, 4096, 4096, dtype="f16", layout_b="col")
    assert [name for name, layer in layers(QWEN2).items() if layer.problem.bias] == ["qkv_proj"]
    assert layers(GPT2)["up_proj"].problem == Matmul(1, 3072, 768, dtype="bf16", bias=True)


def shapes(config, role, tp=1):
    found = deployed(config, 1, tp).layers
    return [(x.name, x.problem.batch or x.problem.groups, x.problem.n, x.problem.k) for x in found if x.role == role]


def test_low_rank_queries_and_outputs():
    assert sum((batch or 1) * n * k for _, batch, n, k in shapes(V4, "attention")) == 106_954_752
    assert shapes(V4, "attention", tp=4)[-2:] == [("o_a_proj", 2, 1024, 4096), ("o_b_proj", None, 4096, 2048)]


def test_a_sparse_indexer_is_whole_on_every_chip():
    config = DEEPSEEK | {"model_type": "deepseek_v32", "index_n_heads": 64, "index_head_dim": 128}
    assert [each[2:] for each in shapes(config, "indexer", tp=8)] == [(8192, 1536), (128, 7168), (64, 7168)]


def test_layers_with_full_attention_may_have_wider_heads():
    config = decoder("gemma4_text", 1024, 2, 32, 1024, num_key_value_heads=16, head_dim=256, global_head_dim=512)
    config |= {"num_global_key_value_heads": 4, "attention_k_eq_v": True}
    assert [each[2:] for each in shapes(config, "attention")] == [
        (16384, 1024),
        (1024, 8192),
        (18432, 1024),
        (1024, 16384),
    ]


def test_experts_under_other_keys():
    gemma = decoder("gemma4_text", 1024, 1, 8, 1024, enable_moe_block=True, num_experts=8, top_k_experts=2)
    assert shapes(gemma | {"moe_intermediate_size": 256}, "expert")[0] == ("experts.gate_up_proj", 8, 512, 1024)
    minimax = {"model_type": "minimax_m3_vl", "text_config": {"num_hidden_layers": 3, "moe_layer_freq": [0, 1, 1]}}
    assert (layers(minimax)["down_proj"].count, layers(minimax)["router"].count) == (1, 2)
    hunyuan = decoder("hunyuan_v1_moe", 1024, 2, 8, 1024, num_experts=64, moe_topk=[8, 8])
    assert layers(hunyuan)["experts.down_proj"].problem.m == 8


def test_experts_without_weights_take_their_share_of_the_tokens():
    config = {"text_config": {"model_type": "longcat_flash", "n_routed_experts": 512, "zero_expert_num": 256}}
    problem = layers(config, tokens=6400)["experts.down_proj"].problem
    assert (problem.groups, problem.m) == (512, pytest.approx(6400 * 12 * 512 / 768, rel=0.01))


def test_the_outer_type_prevails_and_what_is_left_out_is_named():
    inner = DEEPSEEK | {"model_type": "kimi_k2", "torch_dtype": "float32", "num_nextn_predict_layers": 1}
    workload = deployed({"torch_dtype": "bfloat16", "vision_config": {}, "text_config": inner})
    assert {layer.problem.dtype for layer in workload.layers} == {"bf16"}
    assert "the vision tower (vision_config); the multi-token prediction layers" in workload.notes[1]


def test_a_default_that_was_taken_is_named():
    assert "num_key_value_heads = 8." in deployed(decoder("mistral", 64, 1, 16, 64, intermediate_size=64)).notes[1]


def test_weights_count_every_expert_of_one_chip():
    config = decoder("mixtral", 64, 2, 4, 100, num_key_value_heads=2, intermediate_size=96, num_local_experts=8)
    totals = sweep(config, policy="catlass", tokens=1, tp=2, workers=1).as_dict()["totals"]
    assert totals[0]["weights"] == 2 * (64 * 64 + 32 * 64 + 64 * 8 + 8 * 3 * 64 * 48) + 64 * 50


def test_every_family_expands():
    for name in families():
        found = layers({"text_config": {"model_type": name} | CHOICES.get(name, {})})
        assert {"attention", "head"} <= {layer.role for layer in found.values()}


def test_a_quantized_layer_still_gives_floats():
    workload = read_model("", LLAMA, Serving())
    problem = workload.retyped(workload.layers[0].problem, "i8")
    assert (problem.dtype, problem.out_dtype, problem.scale) == ("i8", "bf16", "token_channel")


@pytest.mark.parametrize(
    ("config", "tp", "message"),
    [
        (LLAMA, 3, "does not divide the 32 attention heads"),
        (QWEN2, 7, "does not divide the 4 key-value heads"),
        (LLAMA, 0, "tp is 0"),
        ({"name": "a package"}, 1, "model_type is missing"),
        ({"model_type": "llama"}, 1, "num_hidden_layers is missing"),
        (LLAMA | {"model_type": "chatglm"}, 1, "'chatglm' is not supported"),
        (LLAMA | {"model_type": "bert"}, 1, "'bert' is not supported"),
        ({"model_type": "gemma4_assistant", "text_config": {"model_type": "gemma4_text"}}, 1, "'gemma4_assistant' is"),
        ({"model_type": "kimi_linear", "routed_expert_hidden_size": 3584}, 1, "with routed_expert_hidden_size"),
        (LLAMA | {"per_layer_config": {"1": {"head_dim": 64}}}, 1, "not supported with per_layer_config"),
        (LLAMA | {"layer_types": ["full_attention"]}, 1, "lists 1 layers, and the model has 32"),
        (GPT2 | {"add_cross_attention": True}, 1, "not supported with add_cross_attention"),
        (MIXTRAL | {"num_local_experts": [8, 4] * 16}, 1, "varying by layer"),
        (V4, 16, "does not divide the 8 groups of heads"),
        (LLAMA | {"hidden_size": "wide"}, 1, "hidden_size is 'wide'"),
        (LLAMA | {"num_attention_heads": 0}, 1, "num_attention_heads is 0"),
        (LLAMA | {"num_hidden_layers": 10**9}, 1, "the limit is 10,000"),
        (LLAMA | {"is_encoder_decoder": True}, 1, "not a decoder"),
        (LLAMA | {"layer_types": ["full_attention", "linear_attention"] * 16}, 1, "linear_attention"),
        (LLAMA | {"ffn_config": {"moe_num_experts": 16}}, 1, "ffn_config"),
        (MIXTRAL | {"num_experts_per_tok": 9}, 1, "there are 8"),
    ],
)
def test_what_would_be_expanded_wrongly_is_refused(config, tp, message):
    with pytest.raises(CubelineError, match=message):
        layers(config, tp=tp)


def test_broken_json_names_the_place(read):
    with pytest.raises(CubelineError, match=r"config\.json: not valid JSON.*line 2"):
        read('{\n"hidden_size" 1}', "config.json")
