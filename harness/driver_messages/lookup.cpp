#include "driver_messages/lookup.h"

#include <re2/re2.h>

#include "base/text.h"
#include "driver_messages/table.h"

namespace vramwalk {
namespace {

// One rule of the table, with what the tester needs of it.
struct Message {
  std::string id;
  std::vector<u32> xids;
  std::shared_ptr<const RE2> pattern;
  std::string line;
  std::string unless;
  bool is_fallback = false;
  u32 weight = 0;
  DriverReported report;
};

Message read_message(const toml::table& rule, const RuleTables& tables) {
  std::string pattern = tables.pattern_of(rule);
  // Not every RE2 lets two groups have one name.
  RE2::GlobalReplace(&pattern, R"(\(\?P<\w+>)", "(?:");
  const ByCause<u32> weights = weights_of(rule);
  const auto [cause, weight] = *std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; });
  return {.id = text_of(rule, "id"),
          .xids = xids_of(rule),
          .pattern = std::make_shared<const RE2>(pattern, RE2::Latin1),
          .line = text_of(rule, "line"),
          .unless = text_of(rule, "unless"),
          .is_fallback = rule["fallback"].value_or(false),
          .weight = weight,
          .report = {.meaning = text_of(rule, "means"),
                     .cause = cause,
                     .action = text_of(rule, "next"),
                     .verdict = enum_named<Verdict>(text_of(rule, "verdict")).value_or(Verdict::pass)}};
}

// The gravest first, so that the first one to match a line stands for it.
const std::vector<Message>& messages() {
  static const std::vector<Message> all = [] {
    const RuleTables tables(driver_message_files());
    auto read = transformed(tables.rules(), [&](const toml::table* rule) { return read_message(*rule, tables); });
    std::ranges::stable_sort(read, std::greater{}, [](const Message& each) {
      return std::tuple(severity_of(each.report.verdict), !each.is_fallback, each.weight);
    });
    return read;
  }();
  return all;
}

DriverReported report_of(const Message& message, std::string_view text, Platform platform) {
  constexpr size_t kLongestText = 240;
  DriverReported report = message.report;
  report.text = printable(trimmed(text.substr(0, kLongestText)));
  report.action = advice_for(platform, report.action);
  return report;
}

const Message& message_named(std::string_view id) { return *std::ranges::find(messages(), id, &Message::id); }

}  // namespace

std::optional<DriverReported> report_for_line(std::string_view line, Platform platform) {
  std::string normalized;
  std::ranges::transform(line, std::back_inserter(normalized), normalized_letter);
  std::erase(normalized, '\0');
  normalized += kEndOfText;
  const auto line_has = [&](const std::string& pattern) {
    return RE2::PartialMatch({line.data(), line.size()}, RE2(pattern, RE2::Latin1));
  };
  for (const Message& message : messages()) {
    if (RE2::PartialMatch(normalized, *message.pattern) && line_has(message.line) &&
        (message.unless.empty() || !line_has(message.unless)))
      return report_of(message, line, platform);
  }
  return std::nullopt;
}

DriverReported report_for_xid(u64 xid, Platform platform) {
  const auto known = std::ranges::find_if(messages(), [&](const Message& each) { return includes(each.xids, xid); });
  return report_of(known == messages().end() ? message_named("other-xid") : *known, fmt::format("Xid {}", xid),
                   platform);
}

DriverReported report_for_lost_gpu(Platform platform) {
  return report_of(message_named("gpu-lost"), "NVML says that the GPU is lost", platform);
}

}  // namespace vramwalk
