"""The simulated time of attention in today's models, against the chip's limit."""

import argparse

from cubeline.compiler import Attention, Chip, chip_named, compile

CASES = {
    "Prefill of 2,048 tokens, 32 heads of 128 on 8 KV heads": Attention(1, 32, 8, 2048, 2048, 128, causal=True),
    "Encoder, 8 × 512 tokens, 16 heads of 128": Attention(8, 16, 16, 512, 512, 128),
    "Decode, batch 64, 4,096 keys, 64 heads on 8 KV heads": Attention(64, 64, 8, 1, 4096, 128),
    "Decode, batch 1, 32,768 keys, 32 heads on 8 KV heads": Attention(1, 32, 8, 1, 32_768, 128),
    "Latent decode, batch 48, 4,096 keys, 128 heads": Attention(48, 128, 1, 1, 4096, 576, 512, latent=True),
}
PRODUCTS_PER_CYCLE = 16**3


def limit_us(attention: Attention, chip: Chip) -> float:
    problem = attention.problem
    keys = problem.kv_len - (problem.q_len - 1) / 2 if attention.causal else problem.kv_len
    products = problem.batch * problem.heads * problem.q_len * keys * (problem.head_dim + problem.value_dim)
    read = sum(operand.nbytes for operand in problem.operands)
    return max(products / PRODUCTS_PER_CYCLE / chip.cube_cores, read / chip.hbm_bytes_per_cycle) / chip.clock_mhz


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="910B2")
    chip = chip_named(parser.parse_args().target)
    print("| Problem | Time | Times the limit |\n|---|---|---|")
    for name, attention in CASES.items():
        time_us = compile(attention, chip).profile().time_us
        print(f"| {name} | {time_us:,.0f} µs | {time_us / limit_us(attention, chip):.2f} |")


if __name__ == "__main__":
    main()
