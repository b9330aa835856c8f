#include "framework/build_advice.h"

#include <array>

#include "base/text.h"
#include "model/code_targets.h"
#include "model/gfx_targets.h"

namespace vramwalk {
namespace {

std::string nvidia_build_for(u64 capability, const std::string& framework) {
  const bool is_pytorch = framework == "PyTorch";
  if (is_tegra(capability)) return "NVIDIA's build for this Jetson";
  if (capability < 50) return "a build for CUDA 11 or older, made for this card";
  if (capability < 75) return is_pytorch ? "its cu126 build" : "a build for CUDA 12 or older that lists it";
  if (capability < 100)
    return is_pytorch ? "a current CUDA build, such as cu128" : "a current CUDA build that lists it";
  if (capability == 100 || capability == 120)
    return is_pytorch ? "its cu128 build, or a later one" : "a build for CUDA 12.8 or later that lists it";
  return is_pytorch ? "its cu130 build, or a later one" : "a build for CUDA 12.9 or later that lists it";
}

// Those of PyTorch's ROCm wheels since 2.8. Other frameworks have much the same.
bool is_usual_target(std::string_view chip) {
  constexpr auto kUsual = std::to_array<std::string_view>({"gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030",
                                                           "gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201"});
  return includes(kUsual, chip);
}

}  // namespace

std::string build_for(const std::string& target, const std::string& framework) {
  if (const auto capability = capability_of(target)) return nvidia_build_for(*capability, framework);
  if (framework == "Ollama") return "a version that has a Vulkan back end, and turn that on with OLLAMA_VULKAN=1";
  if (framework == "llama.cpp") return "its Vulkan build, or compile it with -DGPU_TARGETS=" + target;
  const std::string from_source =
      (framework == "PyTorch" ? "compile it with PYTORCH_ROCM_ARCH=" : "compile it for ") + target;
  const bool is_in_new_wheels = target == "gfx950" || target == "gfx1103" || target == "gfx1150" || target == "gfx1151";
  if (is_usual_target(target) || is_in_new_wheels) return "a current ROCm build, or " + from_source;
  // AMD builds nothing for chips before Vega.
  if (target.size() == 6 && !target.starts_with("gfx9"))
    return "an old ROCm that still knows this chip, and " + from_source;
  return fmt::format("AMD's own build for {} (from its project TheRock), or {}", target, from_source);
}

std::optional<std::string> usual_override_for(const std::string& chip) {
  const std::vector<std::string> usual = filtered(safe_relatives_of(chip), is_usual_target);
  return is_usual_target(chip) || usual.empty() ? std::nullopt : std::optional(override_value_for(usual.front()));
}

std::string advice_without_framework(const std::string& target, Platform platform) {
  const std::string command =
      "run `vramwalk targets FOLDER` on the folder that the framework is installed in, such as its Python environment";
  if (const auto value = platform == Platform::windows ? std::nullopt : usual_override_for(target)) {
    return fmt::format("Most frameworks lack {} and have {}, so try {}={}. To be sure, {}.", target,
                       target_named_by(*value).value_or(""), kOverrideVariable, *value, command);
  }
  return fmt::format("{}. It says which build to install{}.", capitalized(command),
                     platform == Platform::windows || capability_of(target)
                         ? ""
                         : fmt::format(", or on an AMD card which {} to set", kOverrideVariable));
}

}  // namespace vramwalk
