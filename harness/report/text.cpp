#include <ranges>
#include <set>

#include "base/text.h"
#include "judge/gaps.h"
#include "judge/summary.h"
#include "model/launch_shape.h"
#include "report/card_facts.h"
#include "report/clock_report.h"
#include "report/error_report.h"
#include "report/explanation_text.h"
#include "report/formats.h"
#include "report/health_text.h"
#include "report/layout.h"
#include "report/link_matrix.h"
#include "report/matrix.h"
#include "report/measurements.h"
#include "report/memory_picture.h"
#include "report/unit_picture.h"

namespace vramwalk {
namespace {

constexpr size_t kShownSamples = 2;

std::string identity_line(const DeviceInfo& info, const Palette& palette) {
  const bool is_disguised = !info.chip.empty() && info.chip != info.target;
  std::vector<std::string> facts{info.pci, is_disguised ? info.chip + " as " + info.target : info.target, info.driver};
  std::erase(facts, "");
  return fmt::format("{}  {} ({})", palette.bold(info.id()), printable(info.name), printable(joined(facts)));
}

std::string library_line(const DeviceInfo& info) {
  return info.library.empty() ? "" : "  HIP runtime: " + printable(info.library) + "\n";
}

std::string finding_lines(const Finding& finding, const Palette& palette) {
  const std::string place = printable(describe_place(finding));
  std::string text = fmt::format("  {}: {}{}\n", palette.as(finding.verdict, finding.heading()),
                                 place.empty() ? "" : place + "\n    ", printable(finding.message));
  if (finding.is_by_design()) return text;
  const std::vector<Sample> samples = finding.errors ? finding.errors->samples : std::vector<Sample>();
  for (size_t i = 0; i < std::min(samples.size(), kShownSamples); ++i)
    text += "    " + describe_sample(samples[i]) + "\n";
  if (finding.first_seen) text += fmt::format("    first seen {}\n", describe_moment(*finding.first_seen));
  return text + fmt::format("    again: {}\n", printable(finding.rerun));
}

std::string findings_lines(const std::vector<Finding>& findings, const Palette& palette) {
  std::string text;
  const std::vector<Finding> shown = findings_to_show(findings);
  for (const Finding& finding : shown) text += finding_lines(finding, palette);
  if (shown.size() < findings.size())
    text += fmt::format("  And {} more, in result.json.\n", findings.size() - shown.size());
  return text;
}

std::string advice_lines(const std::vector<Finding>& findings, const Palette& palette) {
  std::string text;
  std::set<std::string> advised;
  for (const Finding& finding : findings) {
    if (!finding.is_by_design() && advised.insert(finding.action).second)
      text += paragraph("What to do: " + printable(finding.action), 2, 2, palette.columns());
  }
  return text;
}

std::string table_lines(const ExplainedTable& explained, const Palette& palette) {
  if (explained.rows.empty()) return "";
  std::string text = fmt::format("  {}:\n{}", explained.title, table(explained.rows, 4));
  for (const std::string& sentence : explained.sentences) text += paragraph(sentence, 2, 2, palette.columns());
  return text;
}

std::string coverage_line(const TrialResult& device) {
  std::string text = "  Tested " + describe_coverage(device);
  if (device.rounds > 1) text += fmt::format(" in {} rounds", device.rounds);
  if (device.memory.arena && device.memory.arena->headroom_bytes > 0 && device.info.kind == MemoryKind::discrete) {
    const char* purpose = "in case it drives a display";
    if (device.info.display) purpose = *device.info.display ? "for the display" : "for the driver";
    text += fmt::format("; {} stayed free {}", format_bytes(device.memory.arena->headroom_bytes), purpose);
  }
  text += device.memory.typical_gbps
              ? fmt::format(". It typically reads at {}.\n", describe_rate(*device.memory.typical_gbps, device.info))
              : ".\n";
  const bool is_unusual = !device.memory.launch_shape.empty() && device.memory.launch_shape != LaunchShape{}.name;
  return text + (is_unusual
                     ? fmt::format("  Kernels were launched with --shape {}.\n", printable(device.memory.launch_shape))
                     : "");
}

std::string trial_line(const TrialResult& trial) {
  const char* const lead =
      trial.plan.job.purpose == Purpose::second_opinion ? "Repeated through Vulkan: suite" : "Suite";
  return printable(fmt::format("  {} {}", lead, describe_trial(trial.plan))) + ".\n";
}

std::string matrix_text(const Result& result) {
  auto rows = matrix_rows(result);
  for (auto& row : rows) std::ranges::transform(row, row.begin(), printable);
  std::string text = rows.empty() ? "" : table(rows, 0) + "\n";
  for (const SafeOverrides& safe : result.safe_overrides) {
    if (!is_told_by_conclusion(safe)) text += paragraph(printable(describe_overrides(safe))) + "\n";
  }
  return text;
}

std::string links_text(const Result& result) {
  const LinkMatrix matrix = link_matrix(result);
  if (matrix.rows.empty()) return "";
  const auto row_text = [](const auto& row) {
    return transformed(row, [](const LinkCell& cell) { return printable(cell.text); });
  };
  return fmt::format("{}:\n{}{}\n", kLinkMatrixTitle, table(transformed(matrix.rows, row_text)),
                     matrix.legend.empty() ? "" : "  " + matrix.legend + "\n");
}

std::string notes_text(const std::vector<std::string>& notes, size_t indent, const Palette& palette) {
  std::string text;
  for (const std::string& note : notes)
    text += paragraph("Note: " + printable(note) + ".", indent, 2, palette.columns());
  return text;
}

std::string device_text(const TrialResult& device, bool names_trial, const Palette& palette) {
  std::string text = fmt::format("\n{}: {}\n", identity_line(device.info, palette),
                                 palette.as(device.verdict, name_of(device.verdict)));
  if (names_trial) text += trial_line(device);
  text += library_line(device.info);
  if (device.memory.arena) text += draw_memory(device, palette) + coverage_line(device);
  text += units_text(device, palette);
  if (device.memory.arena || (device.loaded && !device.plan.tests_memory)) text += measurements_text(device);
  for (const Fact& fact : card_facts(device))
    text += paragraph(fact.label + ": " + printable(fact.text) + ".", 2, 2, palette.columns());
  text += findings_lines(device.findings, palette) + table_lines(table_by_bit(device), palette);
  for (const std::string& clue : device.clues) text += fmt::format("  {}\n", printable(clue));
  text += table_lines(table_by_clock(device), palette) + advice_lines(device.findings, palette);
  for (const std::string& problem : device.problems)
    text += fmt::format("  {}: {}\n", palette.as(Verdict::incomplete, "Incomplete"), printable(problem));
  text += notes_text(device.notes, 2, palette);
  if (!device.driver_output.empty()) {
    text += "  The driver printed:\n";
    for (const std::string_view line : split(device.driver_output, '\n'))
      text += fmt::format("    {}\n", printable(line));
  }
  return text;
}

std::string missing_lines(const MissingBackend& missing, const Palette& palette) {
  return fmt::format("{}: {}.\n  {}\n", palette.bold(printable(missing.backend)), printable(missing.reason),
                     printable(missing.remedy));
}

}  // namespace

std::string result_text(const Result& result, const Palette& palette) {
  std::string text = result.conclusion ? conclusion_text(*result.conclusion, palette) + "\n" : "";
  text += fmt::format("{}: {}\n", palette.badge(result.verdict), printable(result.summary));
  if (const auto judge = describe_other_judge(result)) text += printable(*judge) + "\n";
  if (!result.run.note.empty()) text += "Tester's note: " + printable(result.run.note) + "\n";
  for (const TrialResult& device : result.trials) {
    const bool names_trial =
        result.explanation || device.plan.job.purpose != Purpose::asked || !device.plan.job.environment.empty();
    if (!is_told_by_matrix(device, result)) text += device_text(device, names_trial, palette);
  }
  text += "\n" + notes_text(result.notes, 0, palette) + (result.notes.empty() ? "" : "\n") + links_text(result) +
          matrix_text(result);
  // The first problem of an incomplete run is its summary.
  for (const std::string& problem : result.problems | std::views::drop(result.verdict == Verdict::incomplete ? 1 : 0))
    text += fmt::format("Note: {}.\n", printable(problem));
  for (const MissingBackend& missing : result.missing_backends) {
    // Beside a tested card, the absence of another vendor's is no news.
    if (result.trials.empty() || !missing.is_plainly_absent()) text += missing_lines(missing, palette);
  }
  if (result.trials.empty()) text += "To test this machine's own RAM instead, pass --device host.\n\n";
  for (const SecondOpinion& opinion : result.second_opinions)
    text += paragraph(printable(fmt::format("Second opinion on {}: {}", opinion.first, opinion.sentence))) + "\n";
  text += fmt::format("Suite {}, seed {}, {}. The run{} is in {}\n", printable(result.run.suite_name), result.run.seed,
                      format_seconds(result.seconds), result.has_web_page ? ", with report.html," : "",
                      printable(result.folder));
  return result.gaps.list.empty() ? text : text + printable(describe_gaps(result.gaps)) + "\n";
}

std::string inventory_text(const Inventory& inventory, const Palette& palette) {
  std::string text = inventory.gpus.empty() ? "No GPU was found.\n" : "";
  for (const DeviceInfo& gpu : inventory.gpus) {
    std::vector<std::string> facts{format_bytes(gpu.memory_bytes), format_bytes(gpu.cache_bytes) + " cache"};
    if (gpu.kind == MemoryKind::integrated) facts.emplace_back("shared with the host");
    if (gpu.display.value_or(true))
      facts.emplace_back(gpu.display.has_value() ? "drives a display" : "may drive a display");
    if (!gpu.uuid.empty()) facts.push_back(gpu.uuid);
    for (const std::string& id : inventory.twins_of(gpu)) facts.push_back("also " + id);
    text += fmt::format("{}\n  {}\n", identity_line(gpu, palette), joined(facts));
    const Health health = inventory.health_of(gpu);
    if (const std::string set_up = describe_set_up(health); !set_up.empty()) text += "  " + printable(set_up) + "\n";
    text += "  " + describe_history(gpu, health) + "\n";
    if (!gpu.chip.empty())
      text += printable(fmt::format("  true target {}, reported target {}", gpu.chip, gpu.target)) + "\n";
    text += library_line(gpu);
  }
  for (const DeviceInfo& device : inventory.named_only) {
    text += fmt::format("\n{}\n  {}{}; tested only with --device {}\n", identity_line(device, palette),
                        device.kind == MemoryKind::software ? "a software device, " : "",
                        format_bytes(device.memory_bytes), device.id());
  }
  if (inventory.host) {
    text += fmt::format("\n{}\n  {}; tested only with --device host\n", identity_line(*inventory.host, palette),
                        format_bytes(inventory.host->memory_bytes));
  }
  if (const auto notes = inventory.all_notes(); !notes.empty()) text += "\n" + notes_text(notes, 0, palette);
  if (!inventory.missing_backends.empty()) text += "\n";
  for (const MissingBackend& missing : inventory.missing_backends) text += missing_lines(missing, palette);
  return text;
}

std::string suites_text(const std::vector<SuiteSource>& suites, const Palette& palette) {
  std::string text;
  for (const SuiteSource& source : suites) {
    const Suite suite = parse_suite(source);
    text += fmt::format("{} {}\n", palette.bold(fmt::format("{:<13}", suite.name)), suite.description);
  }
  return text;
}

}  // namespace vramwalk
