// The fields of the JSON documents beside a run's result, listed like those of result.json. They are only written.
#pragma once

#include "compare/finding_growth.h"
#include "model/code_targets.h"
#include "report/formats.h"
#include "store/result_fields.h"

namespace vramwalk::result_fields {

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
  io("name", rate.title);
  io("unit", rate.unit);
  io("base", rate.before);
  io("new", rate.after);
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

inline void list_fields(Fields& io, CardChange& change) {
  io("kind", change.kind);
  io("worse", change.is_worse);
  io("text", change.text);
}

inline void list_fields(Fields& io, Figure& figure) {
  io("name", figure.name);
  io.or_null("unit", figure.unit);
  io.or_null("suite", figure.suite);
  io.or_null("conditions", figure.conditions);
  io.derived("readings", figure.values.size());
  io("best", figure.best, kMilliseconds);
  io("now", figure.now, kMilliseconds);
  io("worse", figure.is_worse);
}

inline void list_fields(Fields& io, CardHistory& card) {
  CardRecord& latest = card.latest;
  io("name", latest.name);
  io.or_null("pci", latest.pci);
  io("runs", card.runs);
  io.derived("worse", card.is_worse());
  io("id", latest.id);
  io.or_null("host", latest.host);
  io.or_null("uuid", latest.uuid);
  io.or_null("serial", latest.serial);
  io("replaced", card.is_replaced);
  io.derived("first", format_time(card.first_time));
  io.derived("last", format_time(latest.time));
  io("last_verdict", latest.verdict);
  io("changes", card.changes);
  io("figures", card.figures);
}

}  // namespace vramwalk::result_fields
