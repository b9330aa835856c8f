#include "report/explanation_text.h"

#include <array>
#include <span>

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {
namespace {

constexpr size_t kShownCauses = 12;
constexpr size_t kShownValues = 8;

std::string facts_lines(const Facts& facts) {
  constexpr auto kLabels = std::to_array<std::pair<const char*, const char*>>({{"card", "Card"},
                                                                               {"vendor", "Vendor"},
                                                                               {"target", "Target"},
                                                                               {"framework_target", "Built for"},
                                                                               {"override", "Override"},
                                                                               {"host", "Host"},
                                                                               {"rank", "Rank"},
                                                                               {"pci", "PCI address"},
                                                                               {"gpu", "GPU"},
                                                                               {"xid", "Xid"},
                                                                               {"sxid", "SXid"},
                                                                               {"fault_address", "Fault address"},
                                                                               {"allocated_bytes", "Allocated"},
                                                                               {"requested_bytes", "Asked for"},
                                                                               {"free_bytes", "Free"},
                                                                               {"total_bytes", "Capacity"},
                                                                               {"os", "System"}});
  std::string text;
  for (const auto& [name, label] : kLabels) {
    std::vector<std::string> values = values_of(facts, name);
    if (values.empty()) continue;
    for (std::string& value : values) {
      if (std::string_view(name).ends_with("_bytes")) value = format_bytes(whole_number(value).value_or(0));
      if (value.empty()) value = "''";
    }
    if (values.size() > kShownValues) {
      values.resize(kShownValues);
      values.emplace_back("and more");
    }
    text += fmt::format("  {:<14} {}\n", label, printable(joined(values)));
  }
  return text.empty() ? "" : "\nFacts\n" + text;
}

// Evidence and advice that an earlier cause has shown are not repeated.
std::string cause_lines(const RankedCause& cause, std::span<const RankedCause> earlier, const Palette& palette) {
  std::string text = fmt::format("\n{}. {}: {}{}\n", earlier.size() + 1, palette.bold(name_of(cause.cause)),
                                 title_of(cause.cause), on_gpu(cause));
  for (const Evidence& evidence : cause.evidence) {
    const bool shown = std::ranges::any_of(
        earlier, [&](const RankedCause& other) { return includes(other.evidence, evidence.text, &Evidence::text); });
    if (shown) {
      text += fmt::format("   Line {}, as above.\n", evidence.line);
      continue;
    }
    text += fmt::format("   Line {}: {}\n", evidence.line, palette.faint(printable(evidence.text)));
    text += palette.wrap(printable(evidence.meaning) + ".", 5);
  }
  if (cause.line_count > cause.evidence.size())
    text += fmt::format("   {} in all.\n", counted(cause.line_count, "line"));
  if (!includes(earlier, cause.cause, &RankedCause::cause))
    text += palette.wrap("The log cannot prove " + cause.cannot_prove, 3, 2);
  if (!includes(earlier, cause.next_step, &RankedCause::next_step))
    text += palette.wrap("Next: " + printable(cause.next_step), 3, 2);
  return text;
}

std::string quoted_lines(const char* heading, const std::vector<Evidence>& lines, const Palette& palette) {
  std::string text = lines.empty() ? "" : fmt::format("\n{}\n", heading);
  for (const Evidence& line : lines) {
    text += fmt::format("   Line {}: {}\n", line.line, palette.faint(printable(line.text)));
    if (!line.meaning.empty()) text += palette.wrap(printable(line.meaning) + ".", 5);
  }
  return text;
}

}  // namespace

std::string explanation_lead(const Explanation& explanation, const Palette& palette) {
  std::string text = palette.bold(printable(describe_likeliest(explanation)) + ".") + "\n";
  if (explanation.first_failure) text += printable(describe_first_failure(*explanation.first_failure)) + ".\n";
  for (const std::string& note : explanation.notes) text += palette.wrap("Note: " + printable(note) + ".", 0, 2);
  return text;
}

std::string explanation_text(const Explanation& explanation, const std::string& source, Platform platform,
                             const Palette& palette) {
  const std::span causes = explanation.causes;
  std::string text = explanation_lead(explanation, palette);
  for (size_t i = 0; i < std::min(causes.size(), kShownCauses); ++i)
    text += cause_lines(causes[i], causes.first(i), palette);
  if (causes.size() > kShownCauses) text += fmt::format("\nAnd {} more, with --json.\n", causes.size() - kShownCauses);
  text += quoted_lines("Errors that no rule knows", explanation.unknown_errors, palette);
  text += quoted_lines("Not counted", explanation.dismissed, palette);
  text += facts_lines(explanation.facts);
  if (causes.empty())
    return text + fmt::format("\nThat does not clear the card. Try {}, or test the card: vramwalk run\n",
                              platform_of(explanation.facts, platform) == Platform::windows
                                  ? "the System log (wevtutil qe System /c:500 /rd:true /f:text | vramwalk explain -)"
                                  : "the kernel's log (sudo dmesg | vramwalk explain -)");
  // No test of the card cures these.
  if (explanation.leads_with(Cause::setup)) return text;
  return text + fmt::format("\nTo test this on the card: vramwalk repro {}{}\n",
                            printable(shell_word(platform, source)),
                            explanation.leads_with(Cause::target_mismatch) ? " --framework FOLDER" : "");
}

}  // namespace vramwalk
