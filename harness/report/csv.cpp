// A run's sampled errors and a fleet's cards, for a spreadsheet.
#include <cctype>
#include <iomanip>
#include <map>
#include <sstream>

#include "base/text.h"
#include "judge/corruption.h"
#include "report/formats.h"

namespace vramwalk {
namespace {

// A spreadsheet takes a cell that starts otherwise than with a letter for a formula, a number or a date.
std::string text_cell(std::string_view text) {
  if (text.empty()) return "";
  const auto first = static_cast<unsigned char>(text.front());
  const bool starts_with_letter = first > 0x7f || std::isalpha(first) != 0;
  std::ostringstream cell;
  cell << std::quoted((starts_with_letter ? "" : "'") + printable(text), '"', '"');
  return cell.str();
}

// Without "0x", a spreadsheet would read 00001e10 as a number.
std::string word_cell(u32 word) { return fmt::format("{:#010x}", word); }

const char* direction_of(const Sample& sample) {
  if ((sample.read & ~sample.expected) == 0) return "1 read as 0";
  return (sample.expected & ~sample.read) == 0 ? "0 read as 1" : "both";
}

struct ListedSample {
  const Sample* sample = nullptr;
  std::string_view test;
  std::optional<Signature> signature{};
};

// By offset. A word that went wrong in the same bits again and again is listed once.
std::map<std::pair<u64, u32>, ListedSample> samples_of(const TrialResult& trial) {
  std::map<std::pair<u64, u32>, ListedSample> listed;
  const auto add = [&](const Sample& sample, std::string_view test, std::optional<Signature> signature) {
    listed.try_emplace({sample.offset, sample.expected ^ sample.read}, ListedSample{&sample, test, signature});
  };
  for (const Finding& finding : trial.findings) {
    if (!finding.errors) continue;
    const BadRange& bad = *finding.errors;
    for (const Sample& sample : bad.samples) add(sample, finding.test, bad.signature);
  }
  for (const ErrorsSampled& batch : trial.memory.sampled) {
    for (const Sample& sample : batch.samples) add(sample, batch.test, std::nullopt);
  }
  return listed;
}

std::string number_cell(std::optional<double> number) { return number ? fmt::format("{:.2f}", *number) : ""; }

std::string fleet_row(const FleetCard& card) {
  const TrialResult& trial = card.trial;
  const std::vector<std::string> texts{card.host,
                                       trial.info.id(),
                                       trial.info.name,
                                       trial.info.pci,
                                       trial.info.uuid,
                                       trial.telemetry.health.serial,
                                       name_of(card.verdict),
                                       card.summary,
                                       card.action(),
                                       joined(card.outliers, "; "),
                                       card.folder};
  return fmt::format("{},{},{}\r\n", joined(transformed(texts, text_cell), ","), number_cell(card.typical_gbps()),
                     number_cell(card.peak_celsius()));
}

std::string fleet_row(const NodeProblem& problem, Verdict verdict) {
  return fmt::format("{},,,,,,{},{},,,{},,\r\n", text_cell(problem.host), text_cell(name_of(verdict)),
                     text_cell(problem.text), text_cell(problem.folder));
}

}  // namespace

std::string fleet_csv(const Fleet& fleet) {
  std::string csv =
      "host,device,card,pci,uuid,serial,verdict,summary,action,oddities,folder,typical_gbps,peak_celsius\r\n";
  for (const NodeProblem& missing : fleet.missing) csv += fleet_row(missing, Verdict::fail);
  for (const NodeProblem& run : fleet.unfinished) csv += fleet_row(run, Verdict::incomplete);
  for (const DamagedRun& run : fleet.damaged) csv += fleet_row({"", run.reason, run.folder}, Verdict::incomplete);
  for (const FleetCard& card : fleet.cards) csv += fleet_row(card);
  return csv;
}

std::string result_csv(const Result& result) {
  std::string csv =
      "device,card,test,offset,offset_hex,expected,read,read_again,wrong_bits,direction,signature,multiprocessor\r\n";
  for (const TrialResult& trial : result.trials) {
    const std::string device = text_cell(trial.info.id()) + "," + text_cell(trial.info.name);
    for (const auto& [key, listed] : samples_of(trial)) {
      const Sample& sample = *listed.sample;
      csv += fmt::format("{0},{1},{2},{2:#x},{3},{4},{5},{6},{7},{8},{9}\r\n", device, text_cell(listed.test),
                         sample.offset, word_cell(sample.expected), word_cell(sample.read),
                         sample.reread ? word_cell(*sample.reread) : "", text_cell(describe_bits(bits_in(key.second))),
                         direction_of(sample), listed.signature ? name_of(*listed.signature) : "",
                         sample.unit ? std::to_string(*sample.unit) : "");
    }
  }
  return csv;
}

}  // namespace vramwalk
