"""CATLASS's templates, as points in the space of schedules."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from ....dialects.spec.schedule import NO_PADDING, Engine, Resident


class Template(StrEnum):
    """In the order in which they are asked."""

    AIV = "AIV"
    SMALL = "Small"
    SPLIT_K = "MultiCoreSplitK"
    STREAM_K = "StreamK"
    LOCAL_PADDING_C = "LocalPaddingC"
    PADDING_COMMON = "PaddingCommon"
    COMMON = "Common"


PIPELINED: Mapping[str, Any] = {"stages": (2, 2, 1), "shuffle_k": True, "preload": True, "unit_flag": True}
UNPIPELINED: Mapping[str, Any] = {"stages": (1, 1, 1), "shuffle_k": False, "preload": False, "unit_flag": False}
NO_REUSE: Mapping[str, Any] = {"region": (1, 1), "k_depth": (1, 1), "resident": Resident.NONE}

_WHOLE_K: Mapping[str, Any] = {"engine": Engine.CUBE, "split_k": 1, "stream_k": False, "local_c": False}
_SMALL: Mapping[str, Any] = {**_WHOLE_K, "pad": NO_PADDING, **UNPIPELINED, **NO_REUSE}

DEFINING_FIELDS: Mapping[Template, Mapping[str, Any]] = {
    Template.AIV: {**_SMALL, "engine": Engine.VECTOR},
    Template.SMALL: _SMALL,
    Template.SPLIT_K: {"engine": Engine.CUBE, "stream_k": False, "local_c": False, "resident": Resident.NONE},
    Template.STREAM_K: {**_WHOLE_K, "stream_k": True, "region": (1, 1), "resident": Resident.NONE},
    Template.LOCAL_PADDING_C: {**_WHOLE_K, "local_c": True},
    Template.PADDING_COMMON: _WHOLE_K,
    Template.COMMON: {**_WHOLE_K, "pad": NO_PADDING},
}
"""The fields without which a schedule would not be that template. A pin may change any other."""
