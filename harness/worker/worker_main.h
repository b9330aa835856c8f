#pragma once

namespace vramwalk {

inline constexpr const char* kWorkerArgument = "--internal-worker";

// Does the job on standard input, and exits.
[[noreturn]] void worker_main();

}  // namespace vramwalk
