// The JSON documents beside a run's result. They are only written, by lists of fields like those of result.json.
#include "compare/finding_growth.h"
#include "model/code_targets.h"
#include "report/formats.h"
#include "store/result_fields.h"

namespace vramwalk {
namespace result_fields {

// An entry of `vramwalk list`.
struct ListedDevice {
  DeviceInfo info;
  const Inventory* inventory = nullptr;
  bool is_tested_by_default = false;
};

inline void list_fields(Fields& io, ListedDevice& device) {
  io.list(device.info);
  io.derived("health", device.inventory->health_of(device.info));
  io.derived("also", device.inventory->twins_of(device.info));
  io("tested_by_default", device.is_tested_by_default);
}

inline void list_fields(Fields& io, SuiteSource& source) {
  Suite suite = parse_suite(source);
  io("name", suite.name);
  io("description", suite.description);
  io.derived("tests", transformed(suite.tests, &TestSpec::name));
  io("toml", source.text);
}

inline void list_fields(Fields& io, CodeFile& file) {
  io("path", file.path);
  io.derived("targets", targets_of(file));
  io("kind", file.format);
  io.derived("modules", sum_of(file.modules, &Modules::count));
  io.or_null("framework", file.framework);
  io("required", file.is_required);
}

inline void list_fields(Fields& io, SetUpChange& change) {
  io("what", change.what);
  io.or_null("base", change.before);
  io.or_null("new", change.after);
}

inline void list_fields(Fields& io, RateChange& rate) {
  io.derived("name", rate.after.title());
  io("unit", rate.after.unit);
  io("base", rate.before.value);
  io("new", rate.after.value);
  io("change", rate.change, kShareSteps);
  io("noise", rate.noise, kShareSteps);
  io("judgement", rate.judgement);
}

inline void list_fields(Fields& io, TrialComparison& trial) {
  io.or_null("host", trial.host);
  io("id", trial.id);
  io("name", trial.name);
  io.derived("repair", trial.repair ? std::optional(trial.repair->outcome) : std::nullopt);
  io("set_up", trial.set_up);
  io.derived("new_findings", transformed(trial.new_findings, describe_finding));
  io("grown_findings", trial.grown_findings);
  io.derived("vanished_findings", transformed(trial.vanished_findings, describe_finding));
  io("rates", trial.rates);
}

inline void list_fields(Fields& io, FleetCard& card) {
  TrialResult& trial = card.trial;
  io("host", card.host);
  io.derived("id", trial.info.id());
  io("name", trial.info.name);
  io.or_null("pci", trial.info.pci);
  io.or_null("uuid", trial.info.uuid);
  io.or_null("serial", trial.telemetry.health.serial);
  io("verdict", card.verdict);
  io("summary", card.summary);
  io.derived("action", text_or_null(card.action()));
  io.derived("typical_gbps", card.typical_gbps(), kRateSteps);
  io.derived("peak_celsius", card.peak_celsius(), kMilliseconds);
  io("oddities", card.outliers);
  io("folder", card.folder);
}

}  // namespace result_fields
namespace {

using result_fields::Fields;

template <class List>
std::string document_of(const List& list) {
  return json_text(Fields::write_object([&](Fields& io) {
    io.derived("format", result_fields::kDocumentFormat);
    list(io);
  }));
}

}  // namespace

std::string explanation_json(const Explanation& explanation) {
  Explanation copy = explanation;
  return json_text(Fields::write(copy));
}

std::string inventory_json(const Inventory& inventory) {
  std::vector<result_fields::ListedDevice> devices;
  for (const DeviceInfo& gpu : inventory.gpus) devices.push_back({gpu, &inventory, true});
  for (const DeviceInfo& device : inventory.named_only) devices.push_back({device, &inventory, false});
  return document_of([&](Fields& io) {
    io("devices", devices);
    io.derived("host", inventory.host);
    io.derived("notes", inventory.all_notes());
    io.derived("missing_backends", inventory.missing_backends);
  });
}

std::string targets_json(const Framework& framework, const std::vector<CardSupport>& cards) {
  return document_of([&](Fields& io) {
    io.derived("files", framework.files);
    io.derived("cards", cards);
    io.derived("hip_library", text_or_null(framework.hip_library));
    io.derived("notes", framework.notes);
  });
}

std::string comparison_json(const Comparison& comparison) {
  return document_of([&](Fields& io) {
    io.derived("verdict", comparison.verdict);
    io.derived("summary", comparison.summary);
    io.derived("base", comparison.base);
    io.derived("new", comparison.next);
    io.derived("threshold", comparison.threshold);
    io.derived("notes", comparison.notes);
    io.derived("nodes", comparison.nodes);
    io.derived("devices", comparison.trials);
  });
}

std::string fleet_json(const Fleet& fleet) {
  return document_of([&](Fields& io) {
    io.derived("verdict", fleet.verdict);
    io.derived("summary", fleet.summary);
    io.object("counts", true, [&](Fields& counts) {
      for (const Verdict verdict : {Verdict::pass, Verdict::fail, Verdict::incomplete, Verdict::degraded})
        counts.derived(name_of(verdict), fleet.count(verdict));
    });
    io.derived("nodes", fleet.nodes);
    io.derived("missing", describe_missing(fleet));
    io.derived("missing_hosts", fleet.missing_hosts);
    io.derived("damaged", fleet.damaged);
    io.derived("notes", fleet.notes);
    io.derived("cards", fleet.cards);
  });
}

std::string suites_json(const std::vector<SuiteSource>& suites) {
  return document_of([&](Fields& io) { io.derived("suites", suites); });
}

std::string error_json(const std::string& message) {
  return document_of([&](Fields& io) { io.derived("error", message); });
}

}  // namespace vramwalk
