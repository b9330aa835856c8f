// The numbers that the host and every kernel agree on. This file is both C++ and GLSL.
#ifdef __cplusplus
#pragma once
#define VRAMWALK_NUMBER inline constexpr u32
namespace vramwalk {
using u64 = __UINT64_TYPE__;
}  // namespace vramwalk
namespace vramwalk::kernels {
using u32 = unsigned int;
#endif

VRAMWALK_NUMBER kWordBytes = 4;
VRAMWALK_NUMBER kWordBits = 32;
VRAMWALK_NUMBER kVectorWords = 4;
VRAMWALK_NUMBER kVectorBytes = kVectorWords * kWordBytes;

// What a launch does. A shader gets one of these as a constant.
VRAMWALK_NUMBER kFill = 0, kCheck = 1, kRewrite = 2, kChecksum = 3, kCopy = 4, kCompute = 5, kRead = 6;
VRAMWALK_NUMBER kFillAndSum = 7, kScatter = 8, kGather = 9, kAtomicAdd = 10, kAtomicXor = 11, kChase = 12;
VRAMWALK_NUMBER kReread = 13;

// A reread goes through its range in pieces of so many vectors.
VRAMWALK_NUMBER kRereadVectors = 256;

VRAMWALK_NUMBER kBlockThreads = 256;

// A tile is what a block handles in one step: so many vectors for each of its threads. Every streaming kernel is built
// with both counts.
VRAMWALK_NUMBER kLoadsInFlight = 4;
VRAMWALK_NUMBER kMostLoadsInFlight = 8;
VRAMWALK_NUMBER kLargestTileVectors = kBlockThreads * kMostLoadsInFlight;

// A launch is cut into buckets, each with exact counters and a few samples.
VRAMWALK_NUMBER kBuckets = 32;
VRAMWALK_NUMBER kBucketSamples = 16;

// Multiprocessors have numbers below the first. The second stands where a back end cannot tell which one ran.
VRAMWALK_NUMBER kUnitLimit = 4096;
VRAMWALK_NUMBER kNoUnit = 0xffffffffU;

// Counters 0 to 31 count errors by bit. The last two combine by maximum, so that zeroed memory is a valid start.
VRAMWALK_NUMBER kWrongVectors = kWordBits;
VRAMWALK_NUMBER kWrongWords = kWordBits + 1;
VRAMWALK_NUMBER kInvertedFirstWord = kWordBits + 2;
VRAMWALK_NUMBER kEndWord = kWordBits + 3;
VRAMWALK_NUMBER kBucketCounters = kWordBits + 4;

VRAMWALK_NUMBER kScrambleShift = 16;
VRAMWALK_NUMBER kScrambleFactor = 0x9e3779b1U;
VRAMWALK_NUMBER kWeightStep = 2 * kVectorWords;

// A wave, or warp, has 32 or 64 lanes. Its record lies at the index of its first thread, divided by this.
VRAMWALK_NUMBER kLeastWaveLanes = 32;

// Each round of the shared memory's march reads every word so often.
VRAMWALK_NUMBER kMarchReads = 5;

// A round of arithmetic multiplies each of so many a with each of so many b.
VRAMWALK_NUMBER kScalarOperands = 4;
VRAMWALK_NUMBER kMatrixOperands = 2;

// A step is one instruction for each pair of operands. The main loop has so many steps, and a second one does the rest.
VRAMWALK_NUMBER kUnrolledSteps = 8;

// What a launch of the shader for the chip's storage does. It gets one of these as a constant.
VRAMWALK_NUMBER kMarchShared = 0, kLoadData = 1, kStoreData = 2;

// Through Vulkan a product has so many rows and columns, and each row of its inputs so many words.
VRAMWALK_NUMBER kMatrixRows = 16;
VRAMWALK_NUMBER kMatrixRowWords = 8;
VRAMWALK_NUMBER kCooperativeLayout = 6;

#ifdef __cplusplus
}  // namespace vramwalk::kernels
#endif
