#include "report/stored_result.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "core/input_error.h"

namespace vramwalk {
namespace {

using Stored = nlohmann::json;

std::string text_at(const Stored& object, const char* key) {
  return object.at(key).is_null() ? "" : object.at(key).get<std::string>();
}

std::optional<double> number_at(const Stored& object, const char* key) {
  return object.at(key).is_null() ? std::nullopt : std::optional(object.at(key).get<double>());
}

Verdict verdict_at(const Stored& object) {
  for (const Verdict verdict : {Verdict::pass, Verdict::degraded, Verdict::incomplete, Verdict::fail}) {
    if (object.at("verdict") == name_of(verdict)) return verdict;
  }
  throw InputError("it has an unknown verdict");
}

std::string action_of(const Stored& findings, Verdict verdict) {
  for (const Stored& finding : findings) {
    const auto kind = finding_kind_named(text_at(finding, "kind"));
    if (kind && verdict_of({*kind, {}}) == verdict && verdict != Verdict::pass) return text_at(finding, "action");
  }
  return "";
}

StoredTrial read_trial(const Stored& device) {
  StoredTrial trial{text_at(device, "id"),
                    text_at(device, "card"),
                    text_at(device, "name"),
                    text_at(device, "pci"),
                    text_at(device, "uuid"),
                    verdict_at(device),
                    device.at("counts"),
                    text_at(device, "summary"),
                    action_of(device.at("findings"), verdict_at(device)),
                    number_at(device, "typical_gbps"),
                    number_at(device.at("peak"), "core_celsius"),
                    {}};
  if (!trial.peak_celsius) trial.peak_celsius = number_at(device.at("peak"), "hotspot_celsius");
  const Stored& health = device.at("health");
  trial.set_up = {{"driver", text_at(health, "driver")},
                  {"runtime", text_at(device, "driver")},
                  {"VBIOS", text_at(health, "vbios")},
                  {"link", text_at(health, "link")}};
  std::erase_if(trial.set_up, [](const auto& item) { return item.second.empty(); });
  return trial;
}

}  // namespace

StoredRun parse_result(std::string_view text, const std::string& folder) {
  try {
    const Stored result = Stored::parse(text);
    if (result.at("format") > kFormatVersion) throw InputError("its format needs a newer vramwalk");
    StoredRun run{folder,
                  "",
                  text_at(result, "host"),
                  text_at(result, "suite"),
                  verdict_at(result),
                  text_at(result, "summary"),
                  result.at("problems")};
    for (const Stored& device : result.at("devices")) run.trials.push_back(read_trial(device));
    return run;
  } catch (const Stored::parse_error& error) {
    throw InputError(fmt::format("it is not valid JSON at byte {}", error.byte));
  } catch (const Stored::exception&) {
    throw InputError("it is not a result of vramwalk");
  }
}

}  // namespace vramwalk
