import pytest
from cubeline.compiler import CubelineError, Matmul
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
LLAVA = {"model_type": "llava", "torch_dtype": "float16", "text_config": {"model_type": "llama", "vocab_size": 32064}}


def layers(config, tokens=1, tp=None):
    return {layer.name: layer for layer in read_model("", config, [tokens], tp).layers}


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
    """With this many tokens every expert is active. An embedding table is no matmul, and is as large as the head."""
    found = layers(config, tokens=10_000)
    sizes = {name: x.count * (x.problem.batch or 1) * x.problem.n * x.problem.k for name, x in found.items()}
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


@pytest.mark.parametrize(("tokens", "batch", "m"), [(1, 2, 1), (4, 5, 2), (1024, 8, 256)])
def test_tokens_spread_over_the_experts(tokens, batch, m):
    problem = layers(MIXTRAL, tokens)["experts.down_proj"].problem
    assert (problem.batch, problem.m) == (batch, m)


def test_dense_layers_among_sparse_ones():
    found = layers(QWEN3_MOE | {"decoder_sparse_step": 2, "mlp_only_layers": [0, 1]})
    assert (found["down_proj"].count, found["router"].count) == (25, 23)


def test_types_biases_and_layouts():
    assert layers(LLAVA)["o_proj"].problem == Matmul(1, 4096, 4096, dtype="f16", layout_b="col")
    assert [name for name, layer in layers(QWEN2).items() if layer.problem.bias] == ["qkv_proj"]
    assert layers(GPT2)["up_proj"].problem == Matmul(1, 3072, 768, dtype="bf16", bias=True)


def test_a_quantized_layer_still_gives_floats():
    workload = read_model("", LLAMA, [1], None)
    problem = workload.retyped(workload.layers[0].problem, "i8")
    assert (problem.dtype, problem.out_dtype, problem.scale) == ("i8", "bf16", "token_channel")


@pytest.mark.parametrize(
    ("config", "tp", "message"),
    [
        (LLAMA, 3, "does not divide the 32 attention heads"),
        (QWEN2, 7, "does not divide the 4 key-value heads"),
        (LLAMA, 0, "tp is 0"),
        ({"name": "a package"}, 1, "hidden_size is missing"),
        (LLAMA | {"hidden_size": "wide"}, 1, "hidden_size is 'wide'"),
        (LLAMA | {"num_attention_heads": 0}, 1, "num_attention_heads is 0"),
        (LLAMA | {"num_hidden_layers": 10**9}, 1, "the limit is 10,000"),
        (LLAMA | {"is_encoder_decoder": True}, 1, "not a decoder"),
        (LLAMA | {"layer_types": ["full_attention", "linear_attention"]}, 1, "linear_attention"),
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
