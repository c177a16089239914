"""Users' names, made harmless in C++."""

import re

_LONGEST = 48
_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield compl
concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum
explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static
static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union
unsigned using virtual void volatile while xor xor_eq
"""
_OF_THE_TOOLCHAIN = """
aicore assert block_idx block_num errno half i386 linux main offsetof printf std stderr stdin stdout unix
"""
_OF_THE_HELPERS = """
bypassing_l2 ceil_div fit floor_div global keep_infinities load_tile low_words max_of min_of params
restore_overflow_mode round_up transpose_squares trap_unless
"""
_RESERVED = frozenset(f"{_KEYWORDS} {_OF_THE_TOOLCHAIN} {_OF_THE_HELPERS}".split())
_LIKE_A_MACRO_OR_NUMBER = re.compile(r"(sa|si|sigev|st)_|\d|$")


def identifier(name: str) -> str:
    """In lower case, which keeps it clear of Ascend C's names and of nearly all macros."""
    word = "_".join(re.findall(r"[a-z0-9]+", name[:_LONGEST].lower()))
    if _LIKE_A_MACRO_OR_NUMBER.match(word):
        word = f"v{word}"
    return f"{word}_" if word in _RESERVED or word.endswith("_t") else word


def plain_text(text: str) -> str:
    """Text that ends no comment, string or table cell, and starts no markup, wherever it is put."""
    return re.sub(r"[^A-Za-z0-9 _.,:;=()+/×·→µ-]", "_", text)


class Names:
    """The identifiers of one scope."""

    def __init__(self, *taken: str) -> None:
        self._taken, self._next = set(taken), dict[str, int]()

    def new(self, wanted: str) -> str:
        name = stem = identifier(wanted)
        while name in self._taken:
            self._next[stem] = self._next.get(stem, 0) + 1
            name = f"{stem.rstrip('_')}_{self._next[stem]}"
        self._taken.add(name)
        return name
