#include "repro/logs_card.h"

#include "base/text.h"
#include "framework/build_advice.h"

namespace vramwalk {
namespace {

// "GeForce GTX 1080 Ti" is {gtx, 1080, ti}.
std::vector<std::string> model_words(std::string_view name) {
  std::string text = lower_case(name);
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty() && word != "nvidia" && word != "geforce" && word != "amd" && word != "tesla")
      words.emplace_back(word);
  }
  return words;
}

// Empty where nothing in the log speaks against it.
std::string other_card(const Explanation& log, const TrialResult& trial) {
  const DeviceInfo& device = trial.info;
  const Facts& facts = log.facts;
  const std::string here = fmt::format("and {} here is {}", device.id(), device.name);
  const auto cards = values_of(facts, "card");
  // lspci gives one name to every card with a chip.
  const bool named =
      includes(values_of(facts, "target"), device.chip) ||
      std::ranges::any_of(cards, [&](const std::string& card) { return is_same_model(device.name, card); });
  if (!cards.empty() && !named) return fmt::format("The log's card is {}, {}.", joined(cards, " or "), here);
  const auto vendors = values_of(facts, "vendor");
  if (!named && !vendors.empty() && !includes(vendors, device.vendor))
    return fmt::format("The log comes from an {} card, {}.", vendors.front(), here);
  const std::vector<std::string> targets = values_of(facts, "target");
  const auto fits = [&](const std::string& target) {
    // Under an override a log gives the target that the chip passed for.
    return target == device.chip || target == device.target || facts.contains("override") ||
           usual_override_for(device.chip) == override_value_for(target);
  };
  if (device.is_cuda_or_hip() && !targets.empty() && std::ranges::none_of(targets, fits))
    return fmt::format("The log's card is a {}, {}.", joined(targets, " or "), here);
  const Origin failed = failed_card(log);
  if (failed.pci.empty() && whole_number(failed.gpu) && device.is_cuda_or_hip() &&
      failed.gpu != std::to_string(device.ordinal))
    return fmt::format("The log's card is GPU {}, and not {}.", failed.gpu, device.id());
  const bool is_singled_out = log.first_failure && !log.first_failure->pci.empty();
  const auto addresses = is_singled_out ? std::vector{log.first_failure->pci} : values_of(facts, "pci");
  if (addresses.empty() || includes(addresses, device.pci)) return "";
  return fmt::format("The log's card is at {}, and {} here is at {}.", joined(addresses, " or "), device.id(),
                     device.pci.empty() ? "no PCI address" : device.pci);
}

}  // namespace

bool is_same_model(std::string_view here, std::string_view in_log) {
  const std::vector<std::string> ours = model_words(here);
  const std::vector<std::string> theirs = model_words(in_log);
  const auto found = std::ranges::search(ours, theirs);
  if (found.empty()) return false;
  // A 1080 is not a 1080 Ti.
  const auto is_suffix = [](const std::string& word) {
    return word == "ti" || word == "super" || word == "xt" || word == "xtx";
  };
  return found.end() == ours.end() || !is_suffix(*found.end());
}

Origin failed_card(const Explanation& log) {
  if (log.first_failure) return *log.first_failure;
  const std::string gpu = log.causes.empty() ? "" : log.causes.front().gpu;
  return as_pci_address(gpu) ? Origin{.pci = gpu} : Origin{.gpu = gpu};
}

bool is_other_host(std::string_view in_log, std::string_view here) {
  const auto short_name = [](std::string_view name) { return lower_case(name.substr(0, name.find('.'))); };
  return !in_log.empty() && !here.empty() && short_name(in_log) != "localhost" &&
         short_name(in_log) != short_name(here);
}

std::vector<std::string> differences_of(const Explanation& log, const Result& result, bool& is_logs_card) {
  std::vector<std::string> differences;
  for (const TrialResult& trial : result.trials) {
    const std::string difference = other_card(log, trial);
    is_logs_card = is_logs_card || difference.empty();
    if (!difference.empty()) add_once(differences, difference);
  }
  const Origin failed = log.first_failure.value_or(Origin{});
  if (is_other_host(failed.host, result.run.host)) {
    is_logs_card = false;
    differences = {fmt::format("{}. This is not that host, but {}.", describe_first_failure(failed),
                               std::string(result.run.host))};
  } else if (failed.pci.empty() && whole_number(failed.gpu) && is_logs_card) {
    differences.push_back(
        fmt::format("The log names the card only as GPU {}. If the job saw only some of the cards, that was another "
                    "one here; name it with --device.",
                    failed.gpu));
  }
  for (const std::string& system : values_of(log.facts, "os")) {
    const char* const here = title_of(result.run.platform);
    if (system == here) continue;
    differences.push_back(fmt::format(
        "The log comes from {}. This is {}, which can test only the counterparts of its driver and its limits.", system,
        here));
  }
  return differences;
}

}  // namespace vramwalk
