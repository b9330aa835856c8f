#pragma once

namespace vramwalk {

// The format of the journal and of result.json. store/upgrade.cpp brings older ones up to it.
inline constexpr int kFormat = 3;

}  // namespace vramwalk
