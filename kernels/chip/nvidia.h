// NVIDIA's arithmetic instructions, for the target that is being compiled. VRAMWALK_INSTRUCTIONS lists them.
#pragma once

#include "kernels/chip/arithmetic.h"

namespace vramwalk::kernels {

#define VRAMWALK_SCALAR(name, Word, kind, instruction)                                    \
  struct name : Instruction<Layout::scalar, Word, 1, 1, 1> {                              \
    VRAMWALK_INLINE static void apply(const A& a, const B& b, Sum& sum) {                 \
      asm volatile(instruction ";" : "+" kind(sum.at[0]) : kind(a.at[0]), kind(b.at[0])); \
    }                                                                                     \
  };

// An integer sum would have a closed form, so the sum is a factor there.
VRAMWALK_SCALAR(Integer, u32, "r", "mad.lo.u32 %0, %0, %2, %1")
VRAMWALK_SCALAR(Fp32, u32, "r", "fma.rn.f32 %0, %1, %2, %0")
VRAMWALK_SCALAR(Fp64, u64, "l", "fma.rn.f64 %0, %1, %2, %0")
VRAMWALK_SCALAR(Fp16, u32, "r", "fma.rn.f16x2 %0, %1, %2, %0")

// The matrix instructions are named after the words of a, b and the sum.
#define VRAMWALK_MMA_1_1_2(name, Word, kind, shape_and_types)                             \
  struct name : Instruction<Layout::mma, Word, 1, 1, 2> {                                 \
    VRAMWALK_INLINE static void apply(const A& a, const B& b, Sum& sum) {                 \
      asm volatile("mma.sync.aligned." shape_and_types " {%0, %1}, {%2}, {%3}, {%0, %1};" \
                   : "+" kind(sum.at[0]), "+" kind(sum.at[1])                             \
                   : kind(a.at[0]), kind(b.at[0]));                                       \
    }                                                                                     \
  };

#define VRAMWALK_MMA_4_2_4(name, shape_and_types)                                                         \
  struct name : Instruction<Layout::mma, u32, 4, 2, 4> {                                                  \
    VRAMWALK_INLINE static void apply(const A& a, const B& b, Sum& sum) {                                 \
      asm volatile("mma.sync.aligned." shape_and_types                                                    \
                   " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                     \
                   : "+r"(sum.at[0]), "+r"(sum.at[1]), "+r"(sum.at[2]), "+r"(sum.at[3])                   \
                   : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(b.at[0]), "r"(b.at[1])); \
    }                                                                                                     \
  };

#if __CUDA_ARCH__ >= 800
VRAMWALK_MMA_4_2_4(MatrixFp16, "m16n8k16.row.col.f32.f16.f16.f32")
VRAMWALK_MMA_4_2_4(MatrixBf16, "m16n8k16.row.col.f32.bf16.bf16.f32")
VRAMWALK_MMA_4_2_4(MatrixTf32, "m16n8k8.row.col.f32.tf32.tf32.f32")
VRAMWALK_MMA_4_2_4(MatrixInt8, "m16n8k32.row.col.s32.s8.s8.s32")
VRAMWALK_MMA_4_2_4(MatrixFp8, "m16n8k32.row.col.f32.e4m3.e4m3.f32")
VRAMWALK_MMA_1_1_2(MatrixFp64, u64, "l", "m8n8k4.row.col.f64.f64.f64.f64")
#else
VRAMWALK_MMA_1_1_2(MatrixInt8, u32, "r", "m8n8k16.row.col.s32.s8.s8.s32")

struct MatrixFp16 : Instruction<Layout::mma, u32, 2, 1, 4> {
  VRAMWALK_INLINE static void apply(const A& a, const B& b, Sum& sum) {
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(sum.at[0]), "+r"(sum.at[1]), "+r"(sum.at[2]), "+r"(sum.at[3])
                 : "r"(a.at[0]), "r"(a.at[1]), "r"(b.at[0]));
  }
};
#endif

#define VRAMWALK_OF_SM_53(X) X(fp16, Fp16)
#define VRAMWALK_OF_SM_75(X) VRAMWALK_OF_SM_53(X) X(matrix_fp16, MatrixFp16) X(matrix_int8, MatrixInt8)
#define VRAMWALK_OF_SM_80(X) \
  VRAMWALK_OF_SM_75(X) X(matrix_bf16, MatrixBf16) X(matrix_tf32, MatrixTf32) X(matrix_fp64, MatrixFp64)

// FP8 came with CUDA 12.4. From sm_90 to sm_110, this instruction reaches no FP8 circuit: ptxas makes FP16 products of
// it, and takes most of them out of the loop.
#if (__CUDA_ARCH__ == 890 || __CUDA_ARCH__ >= 1200) && \
    (!defined(__NVCC__) || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204)
#define VRAMWALK_INSTRUCTIONS(X) VRAMWALK_OF_SM_80(X) X(matrix_fp8, MatrixFp8)
#elif __CUDA_ARCH__ >= 800
#define VRAMWALK_INSTRUCTIONS VRAMWALK_OF_SM_80
#elif __CUDA_ARCH__ >= 750
#define VRAMWALK_INSTRUCTIONS VRAMWALK_OF_SM_75
#elif __CUDA_ARCH__ >= 530
#define VRAMWALK_INSTRUCTIONS VRAMWALK_OF_SM_53
#else
#define VRAMWALK_INSTRUCTIONS(X)
#endif

#if __CUDA_ARCH__ >= 750
#define VRAMWALK_HAS_MATRIX_UNITS
#endif

}  // namespace vramwalk::kernels
