// Every difference between nvcc, clang for NVIDIA, clang for AMD and the host compiler.
// With clang no vendor header is needed.
#pragma once

#include "kernels/constants.h"

#if defined(__NVCC__)
#define VRAMWALK_GPU
#define VRAMWALK_INLINE __device__ __forceinline__
#define VRAMWALK_SHARED __shared__
#define VRAMWALK_KERNEL(threads, blocks) extern "C" __global__ __launch_bounds__(threads, blocks)
#elif defined(__HIP__) || defined(__CUDA__)
#define VRAMWALK_GPU
#define VRAMWALK_INLINE __attribute__((device, always_inline)) inline
#define VRAMWALK_SHARED __attribute__((shared))
#if defined(__HIP__)
#define VRAMWALK_KERNEL(threads, blocks) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, threads)))
#else
#define VRAMWALK_KERNEL(threads, blocks) extern "C" __attribute__((global, launch_bounds(threads, blocks)))
#endif
#else
#define VRAMWALK_INLINE __attribute__((always_inline)) inline
#endif

#ifdef VRAMWALK_GPU
#define VRAMWALK_UNROLL _Pragma("unroll")
#define VRAMWALK_KEEP_LOOP _Pragma("unroll 1")
#else
#define VRAMWALK_UNROLL _Pragma("GCC unroll 16")
#define VRAMWALK_KEEP_LOOP _Pragma("GCC unroll 1")
#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif
#endif

// NOLINTBEGIN(modernize-avoid-c-arrays): device code has no std::array
namespace vramwalk::kernels {

#ifdef __NVCC__
struct alignas(kVectorBytes) Vector {
  u32 x, y, z, w;
  VRAMWALK_INLINE u32 operator[](u32 i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
};
#define VRAMWALK_BY_WORD(op) \
  VRAMWALK_INLINE Vector operator op(Vector a, Vector b) { return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w}; }
VRAMWALK_BY_WORD(+)
VRAMWALK_BY_WORD(*)
VRAMWALK_BY_WORD(^)
VRAMWALK_BY_WORD(|)
VRAMWALK_BY_WORD(>>)
VRAMWALK_BY_WORD(<<)
#undef VRAMWALK_BY_WORD
#else
using Vector = u32 __attribute__((vector_size(kVectorBytes)));
#endif

VRAMWALK_INLINE Vector vector_of(u32 x, u32 y, u32 z, u32 w) { return Vector{x, y, z, w}; }
VRAMWALK_INLINE Vector splat(u32 word) { return Vector{word, word, word, word}; }

// Hides how a value came about. AMD's compiler would otherwise multiply anew where it could add, at a quarter of the
// rate.
VRAMWALK_INLINE Vector settled(Vector value) {
#if defined(__HIP_DEVICE_COMPILE__)
  asm("" : "+v"(value));
#endif
  return value;
}

// No load before this is moved after it. To save registers, the compilers would otherwise wait for two or three at a
// time.
VRAMWALK_INLINE void issue_loads([[maybe_unused]] u32 never_zero) {
#if defined(__HIP_DEVICE_COMPILE__)
#if __has_builtin(__builtin_amdgcn_sched_barrier)
  __builtin_amdgcn_sched_barrier(0);
#endif
#elif defined(__CUDA_ARCH__) && !defined(__NVCC__)
  // ptxas moves arithmetic across a barrier, but not across a fence, even one that never runs.
  asm volatile("{ .reg .pred never; setp.eq.u32 never, %0, 0; @never membar.cta; }" ::"r"(never_zero) : "memory");
#endif
}

VRAMWALK_INLINE float to_float(u32 number) { return static_cast<float>(static_cast<int>(number)); }
#if defined(__NVCC__)
VRAMWALK_INLINE u32 bits_of(float number) { return __float_as_uint(number); }
VRAMWALK_INLINE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
#elif defined(VRAMWALK_GPU)
VRAMWALK_INLINE u32 bits_of(float number) { return __builtin_bit_cast(u32, number); }
VRAMWALK_INLINE float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
#else
VRAMWALK_INLINE u32 bits_of(float number) { return __builtin_bit_cast(u32, number); }
VRAMWALK_INLINE float multiply_add(float a, float b, float c) { return (a * b) + c; }
#endif
#if defined(__NVCC__)
VRAMWALK_INLINE u32 count_ones(u32 bits) { return __popc(bits); }
VRAMWALK_INLINE u32 highest_bit(u32 bits) { return kWordBits - 1 - __clz(bits); }
#else
VRAMWALK_INLINE u32 count_ones(u32 bits) { return static_cast<u32>(__builtin_popcount(bits)); }
VRAMWALK_INLINE u32 highest_bit(u32 bits) { return kWordBits - 1 - static_cast<u32>(__builtin_clz(bits)); }
#endif
VRAMWALK_INLINE u32 high_product(u32 a, u32 b) { return static_cast<u32>((u64{a} * b) >> kWordBits); }

#if defined(__SSE2__) && !defined(VRAMWALK_GPU)
VRAMWALK_INLINE bool any_bit(Vector v) {
  return _mm_movemask_epi8(_mm_cmpeq_epi32(__builtin_bit_cast(__m128i, v), _mm_setzero_si128())) != 0xffff;
}

// Adds up the full 64-bit products of words.
class ProductSum {
 public:
  VRAMWALK_INLINE void add(Vector a, Vector b) {
    const auto x = __builtin_bit_cast(__m128i, a);
    const auto y = __builtin_bit_cast(__m128i, b);
    halves_ += __builtin_bit_cast(Halves, _mm_mul_epu32(x, y));
    halves_ += __builtin_bit_cast(Halves, _mm_mul_epu32(_mm_srli_epi64(x, kWordBits), _mm_srli_epi64(y, kWordBits)));
  }
  [[nodiscard]] VRAMWALK_INLINE u64 total() const { return halves_[0] + halves_[1]; }

 private:
  using Halves = u64 __attribute__((vector_size(kVectorBytes)));
  Halves halves_{};
};
#elif defined(__aarch64__) && !defined(VRAMWALK_GPU)
// The maximum of pairs takes one step, and that of all four words several.
VRAMWALK_INLINE bool any_bit(Vector v) { return vgetq_lane_u64(vreinterpretq_u64_u32(vpmaxq_u32(v, v)), 0) != 0; }

class ProductSum {
 public:
  VRAMWALK_INLINE void add(Vector a, Vector b) {
    halves_ = vmlal_high_u32(vmlal_u32(halves_, vget_low_u32(a), vget_low_u32(b)), a, b);
  }
  [[nodiscard]] VRAMWALK_INLINE u64 total() const { return vaddvq_u64(halves_); }

 private:
  uint64x2_t halves_{};
};
#else
VRAMWALK_INLINE bool any_bit(Vector v) {
  u32 bits = v[0] | v[1] | v[2] | v[3];  // NOLINT(misc-const-correctness): the statement below may write it
#if defined(__NVCC__)
  asm("" : "+r"(bits));  // or it would compare each word alone, with twice the instructions
#endif
  return bits != 0;
}

class ProductSum {
 public:
  VRAMWALK_INLINE void add(Vector a, Vector b) {
    VRAMWALK_UNROLL
    for (u32 word = 0; word < kVectorWords; ++word) total_ += u64{a[word]} * b[word];
  }
  [[nodiscard]] VRAMWALK_INLINE u64 total() const { return total_; }

 private:
  u64 total_ = 0;
};
#endif

// The tiles of a launch that fall to one block.
struct TileShare {
  u32 begin;
  u32 end;
  u32 step;
};

#ifdef VRAMWALK_GPU

static VRAMWALK_SHARED u32 shared_counters[kBuckets * kBucketCounters];

#ifdef __HIP__
// A field of one of the wave's hardware registers.
template <u32 kRegister, u32 kFirstBit, u32 kBits>
VRAMWALK_INLINE u32 hardware_field() {
  constexpr u32 kAllBits = 0xf800;
  return (static_cast<u32>(__builtin_amdgcn_s_getreg(kAllBits | kRegister)) >> kFirstBit) & ((1U << kBits) - 1);
}

// 256 * die + 32 * shader engine + 16 * shader array + the compute unit, or on RDNA the pair of them (WGP).
VRAMWALK_INLINE u32 multiprocessor_id() {
  [[maybe_unused]] constexpr u32 kHwId = 4;
  [[maybe_unused]] constexpr u32 kXccId = 20;
  [[maybe_unused]] constexpr u32 kHwId1 = 23;
#if defined(__GFX12__)
  constexpr u32 kGetEngineId = 0x87;
  const u32 engine = __builtin_amdgcn_s_sendmsg_rtn(kGetEngineId) % 16;
#elif defined(__GFX11__)
  const u32 engine = hardware_field<kHwId1, 18, 3>();
#elif defined(__GFX10__)
  const u32 engine = hardware_field<kHwId1, 18, 2>();
#elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
  const u32 engine = (8 * hardware_field<kXccId, 0, 4>()) + hardware_field<kHwId, 13, 2>();
#elif defined(__gfx908__) || defined(__gfx90a__)
  const u32 engine = hardware_field<kHwId, 13, 3>();
#else
  const u32 engine = hardware_field<kHwId, 13, 2>();
#endif
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  return (32 * engine) + (16 * hardware_field<kHwId1, 16, 1>()) + hardware_field<kHwId1, 10, 4>();
#else
  return (32 * engine) + hardware_field<kHwId, 8, 5>();
#endif
}
#else
// Clang would merge two calls of its built-in.
VRAMWALK_INLINE u32 multiprocessor_id() {
  u32 id = 0;  // NOLINT(misc-const-correctness): the instruction writes it
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}
#endif

// One thread's view of its block. Accesses carry no cache hint: none guarantees DRAM, and some would weaken eviction.
template <u32 kThreads>
class GpuBlock {
 public:
  static constexpr u32 kLanes = kThreads;

#if defined(__NVCC__)
  VRAMWALK_INLINE static u32 lane() { return threadIdx.x; }
  VRAMWALK_INLINE static u32 block() { return blockIdx.x; }
  VRAMWALK_INLINE static void barrier() { __syncthreads(); }
  VRAMWALK_INLINE static u32 add(u32* to, u32 value) { return atomicAdd(to, value); }
  VRAMWALK_INLINE static void add(u64* to, u64 value) { atomicAdd(reinterpret_cast<unsigned long long*>(to), value); }
  VRAMWALK_INLINE static void raise(u32* to, u32 value) { atomicMax(to, value); }
  VRAMWALK_INLINE static void toggle(u32* to, u32 bits) { atomicXor(to, bits); }
#elif defined(__HIP__)
  VRAMWALK_INLINE static u32 lane() { return __builtin_amdgcn_workitem_id_x(); }
  VRAMWALK_INLINE static u32 block() { return __builtin_amdgcn_workgroup_id_x(); }
  VRAMWALK_INLINE static void barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }
  template <class Count>
  VRAMWALK_INLINE static Count add(Count* to, Count value) {
    return __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
  VRAMWALK_INLINE static void raise(u32* to, u32 value) {
    __hip_atomic_fetch_max(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
  VRAMWALK_INLINE static void toggle(u32* to, u32 bits) {
    __hip_atomic_fetch_xor(to, bits, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
#else
  VRAMWALK_INLINE static u32 lane() { return static_cast<u32>(__nvvm_read_ptx_sreg_tid_x()); }
  VRAMWALK_INLINE static u32 block() { return static_cast<u32>(__nvvm_read_ptx_sreg_ctaid_x()); }
  VRAMWALK_INLINE static void barrier() { __syncthreads(); }
  template <class Count>
  VRAMWALK_INLINE static Count add(Count* to, Count value) {
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
  }
  VRAMWALK_INLINE static void raise(u32* to, u32 value) { __atomic_fetch_max(to, value, __ATOMIC_RELAXED); }
  VRAMWALK_INLINE static void toggle(u32* to, u32 bits) { __atomic_fetch_xor(to, bits, __ATOMIC_RELAXED); }
#endif

  template <class Value>
  VRAMWALK_INLINE static Value load(const Value* from) {
    return *from;
  }
  template <class Value>
  VRAMWALK_INLINE static void store(Value* to, Value value) {
    *to = value;
  }

  // Other blocks keep the memory busy while this one computes.
  VRAMWALK_INLINE static void prefetch(const Vector* /*tile*/, bool /*descending*/) {}

  VRAMWALK_INLINE static u32 unit() { return multiprocessor_id(); }

  VRAMWALK_INLINE static u32 add_local(u32* to, u32 value) { return add(to, value); }
  VRAMWALK_INLINE static void raise_local(u32* to, u32 value) { raise(to, value); }

  // Blocks interleave, so that the grid moves through memory as one front.
  VRAMWALK_INLINE static TileShare share(u32 tiles, u32 blocks) { return {block(), tiles, blocks}; }

  VRAMWALK_INLINE static u32* local_counters() { return shared_counters; }

  // Lane 0 gets the sum over the block. Wave widths differ between vendors, so it goes through shared memory.
  VRAMWALK_INLINE static u64 sum(u64 value) {
    constexpr u32 kFan = 16;
    static VRAMWALK_SHARED u64 shared_parts[kLanes];
    shared_parts[lane()] = value;
    barrier();
    if (lane() < kFan) {
      for (u32 row = 1; row < kLanes / kFan; ++row) value += shared_parts[(row * kFan) + lane()];
      shared_parts[lane()] = value;
    }
    barrier();
    if (lane() == 0) {
      for (u32 column = 1; column < kFan; ++column) value += shared_parts[column];
    }
    barrier();
    return value;
  }
};

#else

// A host thread is a block of one lane.
class HostBlock {
 public:
  static constexpr u32 kLanes = 1;

  explicit HostBlock(u32 index) : index_(index) {}

  static u32 lane() { return 0; }
  [[nodiscard]] u32 block() const { return index_; }
  static u32 unit() { return kNoUnit; }
  static void barrier() {}

  template <class Count>
  static Count add(Count* to, Count value) {
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
  }
  static void toggle(u32* to, u32 bits) { __atomic_fetch_xor(to, bits, __ATOMIC_RELAXED); }
  static void raise(u32* to, u32 value) {
    u32 seen = __atomic_load_n(to, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(to, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
  }

  template <class Value>
  VRAMWALK_INLINE static Value load(const Value* from) {
    return *from;
  }
  template <class Value>
  VRAMWALK_INLINE static void store(Value* to, Value value) {
    *to = value;
  }

  // Asks for a later tile, which may lie outside the buffer. The processor's own prefetcher falls behind a loop that
  // also computes.
  VRAMWALK_INLINE static void prefetch(const Vector* tile, bool descending) {
    constexpr u64 kAheadBytes = 2048;
    const u64 address = reinterpret_cast<u64>(tile) + (descending ? 0 - kAheadBytes : kAheadBytes);
    __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
  }

  static u32 add_local(u32* to, u32 value) { return (*to += value) - value; }
  static void raise_local(u32* to, u32 value) { *to = *to < value ? value : *to; }

  // Each thread takes one stretch, which suits the processor's prefetcher.
  [[nodiscard]] TileShare share(u32 tiles, u32 blocks) const {
    const auto edge = [&](u32 index) { return static_cast<u32>(u64{tiles} * index / blocks); };
    return {edge(index_), edge(index_ + 1), 1};
  }

  u32* local_counters() { return counters_; }
  static u64 sum(u64 value) { return value; }

 private:
  u32 index_;
  u32 counters_[kBuckets * kBucketCounters]{};
};

#endif

}  // namespace vramwalk::kernels
// NOLINTEND(modernize-avoid-c-arrays)
