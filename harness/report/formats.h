// Every value of --format. A command offers those that can render its report.
#pragma once

#include "compare/comparison.h"
#include "fleet/fleet.h"
#include "model/exit_codes.h"
#include "model/inventory.h"
#include "model/result.h"
#include "model/suite.h"
#include "report/comparison_report.h"
#include "report/fleet_report.h"
#include "report/history_report.h"
#include "report/run/run_report.h"
#include "report/writers.h"
#include "store/result_json.h"

namespace vramwalk {

std::string inventory_text(const Inventory& inventory, const Palette& palette);
std::string suites_text(const std::vector<SuiteSource>& suites, const Palette& palette);

std::string comparison_json(const Comparison& comparison);
std::string fleet_json(const Fleet& fleet);
std::string history_json(const History& history);
std::string explanation_json(const Explanation& explanation);
std::string inventory_json(const Inventory& inventory);
std::string targets_json(const Framework& framework, const std::vector<CardSupport>& cards,
                         const std::vector<std::string>& problems);
std::string suites_json(const std::vector<SuiteSource>& suites);
std::string error_json(const std::string& message);

// A test suite for each trial. Whatever is not a pass is a failure or an error in it.
std::string result_junit(const Result& result);
// A test suite for each node, with a case for each card.
std::string fleet_junit(const Fleet& fleet);
// A test suite for each card, with a case for each rate; of fleets, a case for each node.
std::string comparison_junit(const Comparison& comparison);
// A test suite for each node, with a case for each card.
std::string history_junit(const History& history);

// A row for each sampled error.
std::string result_csv(const Result& result);
// A row for each card, and for each thing that is missing or damaged.
std::string fleet_csv(const Fleet& fleet);

// One line. Its first 80 bytes say what is wrong, and on which PCI address.
std::string result_line(const Result& result);
// That line as a Nagios plugin prints it.
std::string result_nagios(const Result& result);
std::string error_nagios(const std::string& message);

// For node-exporter's textfile collector.
std::string result_prometheus(const Result& result);

// The function that writes one kind of report in one format, if there is one.
template <class Reported>
struct Renderer {
  Renderer() = default;
  Renderer(std::string (*function)(const Reported&)) : plain(function) {}
  Renderer(std::string (*function)(const Reported&, const TextOptions&)) : with_options(function) {}

  [[nodiscard]] bool exists() const { return plain != nullptr || with_options != nullptr; }
  std::string operator()(const Reported& reported, const TextOptions& options = {}) const {
    return plain != nullptr ? plain(reported) : with_options(reported, options);
  }

  std::string (*plain)(const Reported&) = nullptr;
  std::string (*with_options)(const Reported&, const TextOptions&) = nullptr;
};

template <class Reported>
std::string report_text(const Reported& reported, const TextOptions& options = {}) {
  return write_text(report_on(reported), options);
}

template <class Reported>
std::string report_page(const Reported& reported) {
  return write_html(report_on(reported));
}

// One value of --format, and its writer for each kind of report.
struct Format {
  std::string_view name;
  Renderer<Result> result;
  Renderer<Comparison> comparison{};
  Renderer<Fleet> fleet{};
  Renderer<History> history{};
  ExitCodes exit_codes = ExitCodes::default_;
};

inline const auto& formats() {
  static const auto rows = std::to_array<Format>({
      {"text", report_text<Result>, report_text<Comparison>, report_text<Fleet>, report_text<History>},
      {"json", result_json, comparison_json, fleet_json, history_json},
      {"html", report_page<Result>, report_page<Comparison>, report_page<Fleet>, report_page<History>},
      {"junit", result_junit, comparison_junit, fleet_junit, history_junit},
      {"csv", result_csv, {}, fleet_csv},
      {"line", result_line},
      {"nagios", result_nagios, {}, {}, {}, ExitCodes::nagios},
      {"prometheus", result_prometheus},
  });
  return rows;
}

inline const Format& format_named(std::string_view name) { return *std::ranges::find(formats(), name, &Format::name); }

}  // namespace vramwalk
