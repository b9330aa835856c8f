// The twin of arithmetic.h for the matrix units, built once for each type. A block is one subgroup, and does the work of
// one wave. The driver hides which thread holds which number, so operands and results pass through shared memory.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require

#include "kernels/chip/vulkan/wave.glsl"

#if defined(TYPE_fp16)
#define Input float16_t
#define Sum float
#define inputs_in unpackFloat2x16
#define sum_in uintBitsToFloat
#define word_in floatBitsToUint
const uint kPacked = 2;
#elif defined(TYPE_int8)
#define Input int8_t
#define Sum int
#define inputs_in(word) unpack8(int(word))
#define sum_in int
#define word_in uint
const uint kPacked = 4;
#endif

// The driver's own instruction, which may take only a part of the product.
layout(constant_id = 3) const uint kRows = kMatrixRows;
layout(constant_id = 4) const uint kColumns = kMatrixRows;
layout(constant_id = 5) const uint kTerms = kMatrixRowWords * kPacked;

// To heat a card, it can stream memory at the same time.
layout(constant_id = 6) const bool kHeats = false;
layout(binding = 1, std430) readonly buffer Data { uvec4 data[]; };

const uint kCount = kMatrixOperands;
// An Arc, whose subgroups are narrow, has registers for the reads only beside one product.
const bool kIsNarrow = kLanes < kLeastWaveLanes;
const uint kProducts = kHeats && kIsNarrow ? 1 : kCount * kCount;
const uint kRowInputs = kMatrixRowWords * kPacked;
const uint kInputs = kMatrixRows * kRowInputs;
const uint kSums = kMatrixRows * kMatrixRows;
const uint kDown = kMatrixRows / kRows, kAcross = kMatrixRows / kColumns, kDeep = kRowInputs / kTerms;

// Two lanes of the wave hold a half each of one row of a, of one column of b, and of one column of the sums.
const uint kInputWords = kMatrixRowWords / 2;
const uint kSumWords = kMatrixRows / 2;
const uint kShape = kCooperativeLayout | (kInputWords << 8) | (kInputWords << 16) | (kSumWords << 24);

// In a narrow subgroup a thread stands for several of those lanes, and in a wide one some threads for none.
#define FOR_OWN_LANES [[dont_unroll]] for (uint own = lane; own < kLeastWaveLanes; own += kLanes)

uint place_of_sum(uint own, uint number) {
  return (((own / kMatrixRows * kSumWords) + number) * kMatrixRows) + (own % kMatrixRows);
}

// The matrices need the registers, so these stay here, and each round hands over its result.
shared uint input_states[kLeastWaveLanes], start_states[kLeastWaveLanes];
shared Input shared_inputs[2 * kCount * kInputs];
shared Sum shared_sums[kCount * kCount * kSums];

coopmat<Input, gl_ScopeSubgroup, kRows, kTerms, gl_MatrixUseA> a[kCount * kDeep];
coopmat<Input, gl_ScopeSubgroup, kTerms, kColumns, gl_MatrixUseB> b[kCount * kDeep];
coopmat<Sum, gl_ScopeSubgroup, kRows, kColumns, gl_MatrixUseAccumulator> sums[kCount * kCount];

void draw_operands(uint own) {
  const uint first = (own % kMatrixRows * kMatrixRowWords) + (own / kMatrixRows * kInputWords);
  [[dont_unroll]] for (uint matrix = 0; matrix < 2 * kCount; ++matrix) {
    [[unroll]] for (uint word = 0; word < kInputWords; ++word) {
      const uint drawn = operand(input_states[own], arguments.inputs);
      [[unroll]] for (uint i = 0; i < kPacked; ++i)
        shared_inputs[(matrix * kInputs) + ((first + word) * kPacked) + i] = inputs_in(drawn)[i];
    }
  }
  [[dont_unroll]] for (uint number = 0; number < kSumWords; ++number)
    shared_sums[place_of_sum(own, number)] = sum_in(operand(start_states[own], arguments.sums));
}

void fold_results(uint own, uint planted) {
  uint chooser = next_word(start_states[own]);
  [[dont_unroll]] for (uint i = 0; i < kCount * kCount * kSumWords; ++i) {
    const uint word = word_in(shared_sums[(i / kSumWords * kSums) + place_of_sum(own, i % kSumWords)]);
    fold(uvec2(word ^ (i == 0 ? planted : 0), 0), chooser);
  }
}

void one_step() {
  [[unroll]] for (uint deep = 0; deep < kDeep; ++deep) {
    [[unroll]] for (uint i = 0; i < kProducts; ++i)
      sums[i] = coopMatMulAdd(a[(deep * kCount) + (i % kCount)], b[(deep * kCount) + (i / kCount)], sums[i]);
  }
}

// The twin of Reader: goes through the data round and round, and sums it as the checksum kernel does.
uint front = 0;
uvec2 loaded = uvec2(0);

void read_data() {
  const uint kOfWave = kLeastWaveLanes * kLoadsInFlight;
  const uint kAtOnce = kIsNarrow ? 1 : kOfWave / kLanes;
  [[dont_unroll]] for (uint done = 0; done < kOfWave; done += kAtOnce * kLanes) {
    const uint first = front + (gl_WorkGroupID.x * kOfWave) + done + lane;
    uvec4 values[kAtOnce];
    [[unroll]] for (uint k = 0; k < kAtOnce; ++k) values[k] = data[min(first + (k * kLanes), arguments.vectors - 1)];
    [[unroll]] for (uint k = 0; k < kAtOnce; ++k) {
      const uint index = first + (k * kLanes);
      const uvec4 weights = index < arguments.vectors ? weights_of_vector(first_vector() + index) : uvec4(0);
      [[unroll]] for (uint word = 0; word < kVectorWords; ++word)
        loaded = wide_sum(loaded, wide_product(values[k][word], weights[word]));
    }
  }
  front += gl_NumWorkGroups.x * kOfWave;
  if (front >= arguments.vectors) front = 0;
}

// One tile of every product. All tiles at once would not fit in the registers of an Arc.
void multiply_tile(uint row, uint column) {
  [[unroll]] for (uint i = 0; i < kCount * kDeep; ++i) {
    const uint first = (2 * (i % kCount) * kInputs) + (i / kCount * kTerms);
    coopMatLoad(a[i], shared_inputs, first + (row * kRowInputs), kRowInputs, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(b[i], shared_inputs, first + kInputs + (column * kRowInputs), kRowInputs,
                gl_CooperativeMatrixLayoutColumnMajor);
  }
  const uint corner = (row * kMatrixRows) + column;
  coopMatLoad(sums[0], shared_sums, corner, kMatrixRows, gl_CooperativeMatrixLayoutRowMajor);
  [[unroll]] for (uint i = 1; i < kProducts; ++i) sums[i] = sums[0];
  barrier();

  [[dont_unroll]] for (uint left = kHeats ? arguments.rounds : 1; left > 0; --left) {
    if (kHeats) read_data();
    TAKE_STEPS(one_step);
  }

  [[unroll]] for (uint i = 0; i < kProducts; ++i)
    coopMatStore(sums[i], shared_sums, (i * kSums) + corner, kMatrixRows, gl_CooperativeMatrixLayoutRowMajor);
}

void main() {
  const uint first_unit = this_unit;
  clear_wave(kLanes);
  FOR_OWN_LANES {
    input_states[own] = first_state(arguments.seed, own);
    start_states[own] = first_state(~arguments.seed, own);
  }
  if (kHeats) {
    [[dont_unroll]] for (uint i = lane; i < shared_sums.length(); i += kLanes) shared_sums[i] = Sum(0);
  }
  barrier();
  // Operands are slow to come by, so beside the reads one tile of one set of them is used for all rounds.
  for (uint round = 0; round < (kHeats ? 1 : arguments.rounds); ++round) {
    FOR_OWN_LANES draw_operands(own);
    barrier();
    [[dont_unroll]] for (uint tile = 0; tile < (kHeats ? 1 : kDown * kAcross); ++tile)
      multiply_tile(tile / kAcross * kRows, tile % kAcross * kColumns);
    barrier();
    FOR_OWN_LANES fold_results(own, round == 0 && own == 0 ? planted_bits() : 0);
    add_to_wave(kLanes, kShape);
    barrier();
  }
  if (kHeats) ADD_WIDE(cells, kLoaded, loaded);
  barrier();
  write_record(kLanes, first_unit, kShape);
}
