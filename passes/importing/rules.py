"""Every op that the import can read."""

from . import common_ops, linalg_ops, stablehlo_ops

RULES = common_ops.RULES | linalg_ops.RULES | stablehlo_ops.RULES
FRONTENDS = ("linalg.", "stablehlo.", "chlo.", "tm_tensor.")
