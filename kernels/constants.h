// The numbers that the host and every kernel agree on. This file is both C++ and GLSL.
#ifdef __cplusplus
#pragma once
#define VRAMWALK_NUMBER inline constexpr u32
namespace vramwalk::kernels {
using u32 = unsigned int;
#endif

VRAMWALK_NUMBER kWordBytes = 4;
VRAMWALK_NUMBER kWordBits = 32;
VRAMWALK_NUMBER kVectorWords = 4;
VRAMWALK_NUMBER kVectorBytes = kVectorWords * kWordBytes;

VRAMWALK_NUMBER kBlockThreads = 256;

// A tile is what a block handles in one step: so many vectors for each of its threads. Every streaming kernel is built
// with both counts.
VRAMWALK_NUMBER kLoadsInFlight = 4;
VRAMWALK_NUMBER kMostLoadsInFlight = 8;
VRAMWALK_NUMBER kLargestTileVectors = kBlockThreads * kMostLoadsInFlight;

// A launch is cut into cells, each with exact counters and a few samples.
VRAMWALK_NUMBER kCells = 32;
VRAMWALK_NUMBER kCellSamples = 16;

// Counters 0 to 31 count errors by bit. The last two combine by maximum, so that zeroed memory is a valid start.
VRAMWALK_NUMBER kWrongVectors = kWordBits;
VRAMWALK_NUMBER kWrongWords = kWordBits + 1;
VRAMWALK_NUMBER kInvertedFirstWord = kWordBits + 2;
VRAMWALK_NUMBER kEndWord = kWordBits + 3;
VRAMWALK_NUMBER kCellCounters = kWordBits + 4;

VRAMWALK_NUMBER kScrambleShift = 16;
VRAMWALK_NUMBER kScrambleFactor = 0x9e3779b1U;
VRAMWALK_NUMBER kWeightStep = 2 * kVectorWords;

#ifdef __cplusplus
}  // namespace vramwalk::kernels
#endif
