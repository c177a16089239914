// What the API's templates call: the library in core/, free of element types and built once for both architectures.
#pragma once

#include "params.h"

namespace standin {

using AscendC::RoundMode;

// Elements: core/numbers.cpp

enum class Type : uint8_t {
    I4, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, HIF8, E4M3, E5M2, E8M0, E2M1, E1M2,
};

constexpr int bits_of(Type type) {
    switch (type) {
        case Type::I4: case Type::E2M1: case Type::E1M2: return 4;
        case Type::I16: case Type::U16: case Type::F16: case Type::BF16: return 16;
        case Type::I32: case Type::U32: case Type::F32: return 32;
        case Type::I64: case Type::U64: return 64;
        default: return 8;
    }
}

double decode(Type type, uint64_t bits);
uint64_t encode(Type type, double value, RoundMode mode = RoundMode::CAST_RINT, bool saturate = false);

// Tensors: core/memory.cpp

enum class Memory : uint8_t { None, GM, L1, L0A, L0B, L0C, Bias, Fixpipe, UB, ScalesA, ScalesB, SparseIndices };

struct Operand {
    Type type;
    Memory memory = Memory::None;
    const void* buffer = nullptr;  // In GM, what SetGlobalBuffer was given.
    int64_t offset = 0;            // In bytes, from `buffer` or from the start of a local memory.
    int64_t end = 0;               // Where a local tensor ends.
};

Operand local_tensor(Type type, AscendC::TPosition position, int64_t address, int64_t elements);
Operand rest_of_ub(Type type, int64_t address);
uint64_t get_value(const Operand& tensor);
void set_value(const Operand& tensor, uint64_t bits);

// Launches: core/acl.cpp and core/machine.cpp

struct Kernel {
    const char* name;
    bool is_mix;
    int cubes, vectors;  // In each block.
    int architecture;
    bool reserves_ub;  // Unless --cce-disable-asc-reserved-ubuf is given.
    bool has_ssbuf;    // If ENABLE_CV_COMM_VIA_SSBUF is true.
};

struct Body {
    virtual ~Body() = default;
    virtual void run() const = 0;
};

// Takes ownership of `body`.
void enqueue(const Kernel& kernel, int64_t blocks, void* stream, const Body* body);

struct Place {
    bool is_cube;
    int64_t block, blocks, sub_block, sub_blocks;
};
const Place& place();

// A core's registers: core/state.cpp

enum class Atomic : uint8_t { None, Add, Max, Min };

void init_soc_state();
void set_control(int first_bit, int last_bit, int64_t value);
int64_t get_control(int first_bit, int last_bit);
void set_control_bit(int bit, bool value);
void set_atomic(Atomic operation, Type type);
void set_hf32(bool enabled);
void set_hf32_ties(bool to_even);
void set_mask_mode(AscendC::MaskMode mode);
void set_mask(uint64_t high, uint64_t low);
void set_leading_mask(Type type, int64_t lanes);
void set_feature_map(int64_t height, int64_t width, const uint8_t* pads);
void set_copy_padding(uint64_t bits);
void set_load_padding(uint64_t bits);
void set_load_repeat(int64_t times, int64_t dst_stride);
void set_fixpipe_scales(const Operand& scales, bool clears_unit_flags);
void set_fixpipe_scale(uint64_t scale);
void set_fixpipe_matrices(const AscendC::Nz2NdParams& matrices);
void trap();

// Synchronisation: core/sync.cpp

void set_flag(AscendC::HardEvent event, int id);
void wait_flag(AscendC::HardEvent event, int id);
void pipe_barrier(pipe_t pipe);
void cross_core_set(int mode, pipe_t pipe, int id);
void cross_core_wait(int mode, pipe_t pipe, int id);

// Copies: core/copy.cpp

struct ByteRuns {
    int64_t blockCount, blockLen, srcStride, dstStride;
};

struct Padding {
    bool isPad;
    int64_t leftPadding, rightPadding;
    uint64_t paddingValue;
};

struct ToNz {
    bool from_columns;
    int64_t ndNum, nValue, dValue, srcNdMatrixStride, srcDValue, dstNzC0Stride, dstNzNStride, dstNzMatrixStride;
};

void copy_blocks(const Operand& dst, const Operand& src, const AscendC::DataCopyParams& params);
void copy_count(const Operand& dst, const Operand& src, int64_t count);
void copy_pad_in(const Operand& dst, const Operand& src, const ByteRuns& runs, const Padding& padding);
void copy_pad_out(const Operand& dst, const Operand& src, const ByteRuns& runs);
void copy_to_nz(const Operand& dst, const Operand& src, const ToNz& params);
void fill(const Operand& dst, int64_t repeats, int64_t blocks, int64_t gap, uint64_t bits);

// Loads into L0: core/load.cpp and core/im2col.cpp

struct Im2col {
    int64_t channelSize, kExtension, mExtension, kStartPt, mStartPt;
    int64_t strideW, strideH, filterW, filterH, dilationFilterW, dilationFilterH;
    bool enTranspose, enSmallK, fMatrixCtrl;
};

void load_2d(const Operand& dst, const Operand& src, const AscendC::LoadData2DParams& params);
void load_2d(const Operand& dst, const Operand& src, const AscendC::LoadData2DParamsV2& params);
void load_scales(const Operand& dst, const Operand& scales, const AscendC::LoadData2DMxParams& params);
void load_transposed(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParams& params);
void load_transposed(const Operand& dst, const Operand& src, const AscendC::LoadData2dTransposeParamsV2& params);
void load_sparse(const Operand& dst, const Operand& src, const Operand& idx, const AscendC::LoadData2DParams& params);
void load_3d(const Operand& dst, const Operand& src, const Im2col& params, bool with_stride);

// Products: core/mmad.cpp

enum class Product : uint8_t { Dense, Mx, Sparse };

struct MmadFields {
    int64_t m, n, k, unitFlag;
    bool cmatrixInitVal, cmatrixSource, kDirectionAlign, disableGemv;
};

void mmad(Product product, const Operand& c, const Operand& a, const Operand& b, const Operand* bias,
          const MmadFields& params);

// Stores from L0C: core/fixpipe.cpp

struct Store {
    AscendC::CO2Layout layout;
    int64_t nSize, mSize, srcStride;
    int64_t dstStride;  // In elements.
    QuantMode_t quantPre;
    uint64_t deqScalar;
    bool reluEn;
    int64_t unitFlag;
    bool isChannelSplit;
    int64_t ndNum = 1;
    int64_t srcNdStride = 0;  // In lines of 16 sums.
    int64_t dstNdStride = 0;
    int64_t srcNzC0Stride = 1;
    int64_t dualDstCtl = 0, subBlockId = 0;
    bool isToUB = false;
};

void fixpipe(const Operand& dst, const Operand& src, const Operand* scales_in_l1, const Store& store);
void copy_from_l0c(const Operand& dst, const Operand& src, const AscendC::DataCopyCO12DstParams& params);

// The vector unit: core/vector.cpp, core/cast.cpp, core/reduce.cpp and core/rearrange.cpp

struct Mask {
    enum Kind : uint8_t { Count, Leading, Bits, Register } kind;
    uint64_t low = 0, high = 0;
};

struct Strides {
    int64_t block = 1, repeat = 8;
};

struct Repeats {
    Mask mask;
    int64_t times = 0;
    Strides dst = {}, src0 = {}, src1 = {};
};

// A second source: a tensor, or else the bits of a scalar.
struct Source {
    const Operand* tensor = nullptr;
    uint64_t scalar = 0;
};

enum class Operation : uint8_t {
    Add, Sub, Mul, Div, Max, Min, And, Or,
    Adds, Subs, Muls, Divs, Maxs, Mins, LeakyRelu, ShiftLeft, ShiftRight,
    Abs, Exp, Ln, Sqrt, Rsqrt, Reciprocal, Relu, Not,
};

void elementwise(Operation operation, const Operand& dst, const Operand& src0, Source src1, const Repeats& repeats);
void cast(const Operand& dst, const Operand& src, RoundMode mode, const Repeats& repeats);
void compare(const Operand& dst, const Operand& src0, Source src1, AscendC::CMPMODE mode, Repeats repeats);
void select(const Operand& dst, const Operand& choices, const Operand& src0, Source src1, AscendC::SELMODE mode,
            const Repeats& repeats);
void duplicate(const Operand& dst, uint64_t bits, const Repeats& repeats);
void copy_lanes(const Operand& dst, const Operand& src, const Repeats& repeats);
void brcb(const Operand& dst, const Operand& src, int64_t repeats, const AscendC::BrcbRepeatParams& params);
uint64_t gather_pattern(const Operand& dst, const Operand& src, int pattern, bool is_counted, int64_t count,
                        const AscendC::GatherMaskParams& params);
void transpose_lines(const Operand* dsts, const Operand* srcs, const AscendC::TransDataTo5HDParams& params);
void reduce_blocks(const char* call, AscendC::ReduceType type, const Operand& dst, const Operand& src,
                   const Repeats& repeats);
void reduce_repeats(const char* call, AscendC::ReduceType type, const Operand& dst, const Operand& src,
                    const Repeats& repeats, AscendC::ReduceOrder order);

}  // namespace standin
