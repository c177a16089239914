"""The decisions of CATLASS's dynamic matmul (`examples/102_dynamic_optimized_matmul`, commit 0dfcf9df).

Every threshold in this package is that example's. Those that concern memory are restated in bytes, so that they
serve other element types too.
"""

from .key import TilingKey
from .library import library_problems
from .policy import decide
from .templates import Template

__all__ = ["Template", "TilingKey", "decide", "library_problems"]
