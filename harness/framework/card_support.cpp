#include "framework/card_support.h"

#include "base/path.h"
#include "framework/build_advice.h"
#include "framework/file_support.h"
#include "model/code_targets.h"
#include "model/gfx_targets.h"

namespace vramwalk {
namespace {

bool is_fallback(const CodeFile& file) { return Path(file.path).parent_path().filename() == "fallback"; }

// Ollama has a folder for each version of CUDA or ROCm, and takes one that suits the card. node-llama-cpp has a second
// build of its library to fall back on.
bool are_alternatives(const CodeFile& one, const CodeFile& other) {
  if (is_fallback(one) != is_fallback(other)) return Path(one.path).filename() == Path(other.path).filename();
  const auto parent_of_variant = [](const CodeFile& file) -> std::optional<Path> {
    const Path folder = Path(file.path).parent_path();
    const std::string name = folder.filename().string();
    if (!name.starts_with("cuda_") && !name.starts_with("rocm")) return std::nullopt;
    return folder.parent_path();
  };
  return Path(one.path).parent_path() != Path(other.path).parent_path() && parent_of_variant(one) &&
         parent_of_variant(one) == parent_of_variant(other);
}

// Ten times the version of CUDA that the card's driver has, if that is known.
std::optional<u64> cuda_version_of(const DeviceInfo& card) {
  constexpr std::string_view kCuda = "CUDA ";
  return card.driver.starts_with(kCuda) ? whole_number(replaced(card.driver.substr(kCuda.size()), ".", ""))
                                        : std::nullopt;
}

// The files of the card's vendor, in the framework's order.
class Support {
 public:
  Support(const Framework& framework, const std::string& target, std::optional<u64> cuda_version) {
    for (const CodeFile& file : framework.files) {
      if (file.is_for_amd() == capability_of(target).has_value()) continue;
      files_.push_back(support_in(file, target, cuda_version));
    }
    const std::vector<FileSupport> running = filtered(required(), &FileSupport::runs);
    std::erase_if(files_, [&](const FileSupport& each) {
      return !each.runs && std::ranges::any_of(running, [&](const FileSupport& other) {
        return are_alternatives(*each.file, *other.file);
      });
    });
  }

  // The required file that serves the card worst. Nothing where the framework is for the other vendor.
  [[nodiscard]] std::optional<FileSupport> weakest() const {
    const std::vector<FileSupport> files = required();
    if (files.empty()) return std::nullopt;
    return std::ranges::min(files, {}, [](const FileSupport& each) { return std::pair(each.runs, each.share()); });
  }
  [[nodiscard]] bool runs() const { return weakest().value_or(FileSupport{}).runs; }
  [[nodiscard]] std::vector<FileSupport> required() const {
    return filtered(files_, [](const FileSupport& each) { return each.file->is_required; });
  }
  [[nodiscard]] std::vector<std::string> lacking() const {
    const auto lacks = [](const FileSupport& each) {
      return !each.runs && !each.file->path.empty() &&
             (each.file->is_required || each.file->format != CodeFormat::tensile);
    };
    return transformed(filtered(files_, lacks), [](const FileSupport& each) { return each.file->path; });
  }

 private:
  std::vector<FileSupport> files_;
};

std::string short_name(const CodeFile& file) {
  if (file.path.empty()) return "it";
  if (file.format == CodeFormat::tensile)
    return file.is_required ? "rocBLAS's folder of kernels" : "its folder of Tensile kernels";
  return Path(file.path).filename().string();
}

// What a sentence calls the framework, where `file` is the one that decides.
std::string title_of(const Framework& framework, const CodeFile& file) {
  if (!file.framework.empty()) return file.framework;
  for (const CodeFile& other : framework.files) {
    if (!other.framework.empty() && other.is_for_amd() == file.is_for_amd()) return other.framework;
  }
  return framework.files.size() == 1 ? short_name(file) : "This code";
}

std::string how_it_runs(const FileSupport& weakest, const std::string& target) {
  if (weakest.file->hides_code)
    return ", as far as can be told: " + short_name(*weakest.file) + " hides most of its code";
  std::string text;
  if (weakest.code.starts_with("compute_") || weakest.code == "amdgcnspirv") {
    text = fmt::format(", after the driver has compiled its {} code, which slows the first start", weakest.code);
  } else if (!weakest.code.empty() && weakest.code != bare_target(target)) {
    text = fmt::format(", with its code for {}", weakest.code);
  }
  if (is_fallback(*weakest.file)) text += ", through its build in the folder fallback";
  // Modules for a few other GPUs are no loss.
  if (weakest.lacking == 0) return text;
  return text + fmt::format("; {} of the {} modules in {} have code for it", weakest.runnable,
                            weakest.runnable + weakest.lacking, short_name(*weakest.file));
}

std::string why_no_override(const Framework& framework, const std::string& chip, bool is_on_windows) {
  if (is_on_windows) return fmt::format(", and {} does nothing on Windows", kOverrideVariable);
  for (const std::string& relative : relatives_of(chip)) {
    const auto lacking = lacking_for(chip, relative);
    if (lacking && Support(framework, relative, {}).runs())
      return fmt::format(", and no override is safe (code for {} can use {} that this chip lacks)", relative, *lacking);
  }
  return ", and no override helps";
}

std::string what_is_missing(const Framework& framework, const FileSupport& weakest, const std::string& chip) {
  const CodeFile& file = *weakest.file;
  const auto has_same_name = [&](const CodeFile& other) {
    return other.path != file.path && short_name(other) == short_name(file);
  };
  std::string name = std::ranges::any_of(framework.files, has_same_name) && file.format != CodeFormat::tensile
                         ? file.path
                         : short_name(file);
  if (name == title_of(framework, file)) name = "it";
  if (weakest.runnable > 0)
    return fmt::format("{} has code for this GPU in only {} of its {} modules", name, weakest.runnable,
                       weakest.modules);
  if (file.is_for_amd() && includes(targets_of(file), chip))
    return name + " has code for this chip only in another mode of XNACK or SRAM ECC";
  return name + " has no code for this GPU";
}

std::string what_to_install(const FileSupport& weakest, const std::string& chip, const std::string& title) {
  if (weakest.file->format != CodeFormat::kpack) return build_for(chip, title);
  return fmt::format("its kernels for {0}, which AMD's wheels have in the package rocm-sdk-device-{0}", chip);
}

std::string for_other_vendor(const Framework& framework, const DeviceInfo& card, const std::string& chip) {
  const CodeFile& other = *std::ranges::find(framework.files, true, &CodeFile::is_required);
  const std::string title = title_of(framework, other);
  const auto value =
      card.platform == Platform::windows || other.is_for_windows ? std::nullopt : usual_override_for(chip);
  return fmt::format("{} does not run on {}: this build is for {} cards; install {}.", title, chip,
                     other.is_for_amd() ? "AMD" : "NVIDIA",
                     value ? fmt::format("a ROCm build, which will probably need {}={}", kOverrideVariable, *value)
                           : build_for(chip, title));
}

// Whether the framework runs on the card while the override names `relative`.
bool runs_as(const Framework& framework, const std::string& target, const std::string& relative) {
  const std::string chip = bare_target(target);
  return (relative == chip || includes(safe_relatives_of(chip), relative)) &&
         Support(framework, relative + target.substr(chip.size()), {}).runs();
}

std::string true_target_of(const DeviceInfo& card) { return card.chip.empty() ? card.target : card.chip; }

CardSupport support_without_override(const Framework& framework, const DeviceInfo& card) {
  const std::string target = true_target_of(card);
  const std::string chip = bare_target(target);
  const Support support(framework, target, cuda_version_of(card));
  const auto weakest = support.weakest();
  if (!weakest) return {.target = chip, .sentence = for_other_vendor(framework, card, chip)};

  const std::string title = title_of(framework, *weakest->file);
  CardSupport answer{.target = chip, .runs = weakest->runs, .share = weakest->share(), .lacking = support.lacking()};
  if (answer.runs) {
    answer.sentence = fmt::format("{} runs on {}{}.", title, chip, how_it_runs(*weakest, target));
    std::vector<std::string> named{title};
    for (const FileSupport& each : support.required()) {
      const std::string other = title_of(framework, *each.file);
      if (includes(named, other)) continue;
      named.push_back(other);
      answer.sentence += fmt::format(" {} runs too{}.", other, how_it_runs(each, target));
    }
    return answer;
  }
  if (Support(framework, target, {}).runs()) {
    const u32 needed = toolkit_version_of(*weakest->file);
    answer.sentence = fmt::format(
        "{} does not run on {} with this driver, which is too old for it; install a driver for CUDA {}.{} or later.",
        title, chip, needed / 10, needed % 10);
    return answer;
  }
  const bool is_on_windows =
      card.platform == Platform::windows ||
      std::ranges::any_of(support.required(), [](const FileSupport& each) { return each.file->is_for_windows; });
  for (const std::string& relative : is_on_windows ? std::vector<std::string>() : safe_relatives_of(chip)) {
    if (!runs_as(framework, target, relative)) continue;
    answer.override = override_value_for(relative);
    answer.lacking = Support(framework, relative, {}).lacking();
    answer.sentence = fmt::format("{} runs on {} only with {}={}, which selects its code for {}.", title, chip,
                                  kOverrideVariable, *answer.override, relative);
    return answer;
  }
  answer.sentence =
      fmt::format("{} does not run on {}: {}{}; install {}.", title, chip, what_is_missing(framework, *weakest, chip),
                  capability_of(chip) ? "" : why_no_override(framework, chip, is_on_windows),
                  what_to_install(*weakest, chip, title));
  return answer;
}

void allow_for_override(const Framework& framework, const std::string& value, CardSupport& answer) {
  const bool suits = runs_as(framework, answer.target, target_named_by(value).value_or(""));
  if (suits && !answer.runs) {
    answer.is_set = true;
    answer.sentence +=
        answer.override == value ? " That is set already." : " It is set to " + value + ", which serves too.";
  } else if (!suits && (answer.runs || answer.override)) {
    answer.sentence += fmt::format(" But {} is set to '{}', and with that it does not{}.", kOverrideVariable, value,
                                   answer.runs ? ": unset it" : "");
    answer.runs = false;
  }
}

}  // namespace

CardSupport support_for(const Framework& framework, const DeviceInfo& card) {
  CardSupport answer = support_without_override(framework, card);
  if (card.backend.empty()) return answer;
  answer.id = card.id();
  answer.name = card.name;
  return answer;
}

std::vector<CardSupport> support_for_all(const Framework& framework, const std::vector<DeviceInfo>& cards,
                                         const std::optional<std::string>& override) {
  return transformed(cards, [&](const DeviceInfo& card) {
    CardSupport answer = support_for(framework, card);
    if (override && card.obeys_overrides()) allow_for_override(framework, *override, answer);
    const auto is_harmed = [&](const DeviceInfo& other) {
      return other.obeys_overrides() &&
             !runs_as(framework, true_target_of(other), target_named_by(*answer.override).value_or(""));
    };
    if (answer.override && card.obeys_overrides() && std::ranges::any_of(cards, is_harmed)) {
      answer.sentence += fmt::format(
          " That value would also apply to another card here, which it does not suit; set it only together with "
          "ROCR_VISIBLE_DEVICES={}.",
          card.ordinal);
    }
    return answer;
  });
}

std::optional<Framework> framework_in(const Facts& facts) {
  const std::vector<std::string> listed = values_of(facts, "framework_target");
  Framework framework;
  for (const CodeFormat format : {CodeFormat::fat_binary, CodeFormat::offload_bundle}) {
    const std::vector<std::string> targets = filtered(listed, [&](const std::string& target) {
      return capability_of(target).has_value() == (format == CodeFormat::fat_binary);
    });
    if (targets.empty()) continue;
    const std::vector<std::string> names = values_of(facts, "framework");
    framework.files.push_back({.path = "",
                               .format = format,
                               .modules = {{targets, 1}},
                               .framework = names.size() == 1 ? names.front() : "The log's framework"});
  }
  return framework.files.empty() ? std::nullopt : std::optional(framework);
}

}  // namespace vramwalk
