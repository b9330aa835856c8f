// A run in one line, for a drain reason, a node condition or an alert.
#include "base/text.h"
#include "judge/summary.h"
#include "report/formats.h"

namespace vramwalk {
namespace {

using Trials = std::vector<const TrialResult*>;

std::string trouble_of(const TrialResult& trial) {
  const auto finding = std::ranges::find(trial.findings, trial.verdict, &Finding::verdict);
  if (finding == trial.findings.end()) return trial.problems.empty() ? "it did not finish" : trial.problems.front();
  const auto is_wrong_data = [](const Finding& each) { return each.symptom() == Symptom::wrong_data; };
  // For these the phrase is vague, and the message is short and exact.
  const bool is_read_from_card = finding->symptom() == Symptom::reported || finding->kind == FindingKind::slowdown ||
                                 finding->kind == FindingKind::link_downgraded ||
                                 finding->kind == FindingKind::slow_card;
  if (is_read_from_card && std::ranges::none_of(trial.findings, is_wrong_data)) return finding->message;
  return joined(phrases_of(trial.findings, trial.verdict), " and ") +
         (finding->symptom() == Symptom::stopped ? ": " + finding->message : "");
}

// With no card to name, the reason lies with a driver.
std::string why_no_gpu(const Result& result) {
  for (const MissingBackend& missing : result.missing_backends) {
    if (!missing.is_plainly_absent()) return fmt::format(" ({}: {})", missing.backend, missing.reason);
  }
  return "";
}

std::vector<std::string> troubles_of(const Result& result, Trials cards) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::pair<Verdict, std::string>> troubles;
  if (result.lacks_gpus())
    troubles.emplace_back(Verdict::fail, describe_missing_gpus(result) + (cards.empty() ? why_no_gpu(result) : ""));
  std::erase_if(cards, [](const TrialResult* card) { return card->verdict == Verdict::pass; });
  std::ranges::stable_sort(cards, is_worse, &TrialResult::verdict);
  for (size_t index = 0; index < std::min(cards.size(), kMostNamed); ++index)
    troubles.emplace_back(cards[index]->verdict, address_of(*cards[index]) + ": " + trouble_of(*cards[index]));
  if (!result.problems.empty()) troubles.emplace_back(Verdict::incomplete, result.problems.front());
  if (troubles.empty() && result.trials.empty())
    troubles.emplace_back(Verdict::incomplete, "no GPU was found" + why_no_gpu(result));
  std::ranges::stable_sort(troubles, is_worse, [](const auto& trouble) { return trouble.first; });
  std::vector<std::string> texts = transformed(troubles, [](const auto& trouble) { return trouble.second; });
  if (cards.size() > kMostNamed) texts.push_back("trouble on " + counted(cards.size() - kMostNamed, "more GPU"));
  return texts;
}

u64 tested_bytes_of(const Trials& cards) {
  return sum_of(cards, [](const TrialResult* card) { return card->memory.tested_bytes; });
}

// What was done to the cards that passed, and so what was not.
std::vector<std::string> passes_of(const Trials& cards) {
  const auto passed = [&](std::optional<PassiveReason> passive) {
    return filtered(
        cards, [&](const TrialResult* card) { return card->verdict == Verdict::pass && card->passive == passive; });
  };
  std::vector<std::string> parts;
  if (const Trials tested = passed(std::nullopt); !tested.empty()) {
    const bool has_chips =
        std::ranges::all_of(tested, [](const TrialResult* card) { return card->tested_units.has_value(); });
    parts.push_back(fmt::format("{} passed ({} of memory{})", counted(tested.size(), "GPU"),
                                format_bytes(tested_bytes_of(tested)),
                                has_chips ? " and every core tested" : " tested, cores not"));
  }
  if (const Trials asked = passed(PassiveReason::asked); !asked.empty())
    parts.push_back(counted(asked.size(), "GPU") + " checked passively, with no memory test");
  if (const Trials busy = passed(PassiveReason::busy); !busy.empty()) {
    parts.push_back(fmt::format("{} busy and checked passively, with no memory test ({})", counted(busy.size(), "GPU"),
                                joined(transformed(busy, [](const TrialResult* card) { return address_of(*card); }))));
  }
  return parts;
}

std::string line_of(const Result& result) {
  const Trials cards = worst_trials(result);
  std::vector<std::string> parts = troubles_of(result, cards);
  extend(parts, passes_of(cards));
  // A passing check keeps no report, so only this line can say so.
  if (lacks_kernel_log(result)) parts.emplace_back("the kernel's log could not be read");
  if (!result.folder.empty() && result.verdict != Verdict::pass) parts.push_back("see " + result.folder);
  return printable(joined(parts, "; "));
}

// After a bar, Nagios expects figures.
std::string nagios_line(Verdict verdict, const std::string& text) {
  constexpr std::array kStates{"OK", "WARNING", "CRITICAL", "UNKNOWN"};
  const auto code = static_cast<size_t>(exit_code_of(verdict, ExitCodes::nagios));
  return fmt::format("VRAMWALK {}: {}", kStates.at(code), replaced(text, "|", "\\x7c"));
}

}  // namespace

std::string result_line(const Result& result) {
  return fmt::format("{}: {}\n", upper_case(name_of(result.verdict)), line_of(result));
}

std::string result_nagios(const Result& result) {
  const Trials cards = worst_trials(result);
  const auto failed = std::ranges::count(cards, Verdict::fail, &TrialResult::verdict);
  const auto passive = std::ranges::count_if(cards, [](const TrialResult* card) { return card->passive.has_value(); });
  return fmt::format("{} | gpus={};;;0 failed={};;;0 passive={};;;0 tested={}B;;;0 time={:.3f}s;;;0\n",
                     nagios_line(result.verdict, line_of(result)), cards.size(), failed, passive,
                     tested_bytes_of(cards), result.seconds);
}

std::string error_nagios(const std::string& message) {
  return nagios_line(Verdict::incomplete, printable(message)) + "\n";
}

}  // namespace vramwalk
