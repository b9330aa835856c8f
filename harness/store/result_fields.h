// The one list of the fields of result.json, by which it is both written and read. grid_fields.h has a part of it. A
// type that has no list has the names of its VRAMWALK_FIELDS.
#pragma once

#include "model/board_maker.h"
#include "model/link.h"
#include "model/result.h"
#include "store/grid_fields.h"
#include "store/sample_text.h"

namespace vramwalk::result_fields {

inline void list_fields(Fields& io, Sample& sample) {
  io("offset", sample.offset);
  io("expected", sample.expected);
  io("read", sample.read);
  io("reread", sample.reread);
  io.if_set("unit", sample.unit);
}

inline void list_fields(Fields& io, ErrorsSampled& sampled) {
  std::string words = io.is_reading() ? "" : encode_samples(sampled.samples);
  io("test", sampled.test);
  io("round", sampled.round);
  io("words", words);
  if (io.is_reading()) sampled.samples = decode_samples(words);
}

inline void list_fields(Fields& io, BadRange& bad) {
  std::vector<u32> bits = bad.bits();
  const auto by_bit = [&](const char* key, std::array<u64, 32>& all) {
    std::vector<u64> counts = transformed(bits, [&](u32 bit) { return all.at(bit); });
    io(key, counts);
    for (size_t i = 0; i < bits.size(); ++i) all.at(bits[i]) = counts.at(i);
  };
  io("bits", bits);
  io("signature", bad.signature);
  io("errors", bad.errors);
  by_bit("bit_errors", bad.bit_errors);
  by_bit("read_as_1", bad.read_as_1);
  by_bit("read_as_0", bad.read_as_0);
  std::optional<Range> source = alias_source_of(bad);
  io.if_set("alias_of", source);
  if (source) bad.alias_distance = static_cast<i64>(source->begin - bad.range.begin);
  io("samples", bad.samples);
}

inline void list_fields(Fields& io, Finding& finding) {
  io("kind", finding.kind);
  io("subject", finding.subject.component);
  io.if_set("unit", finding.subject.unit);
  io.if_set("part", finding.subject.part);
  io.if_set("peer", finding.subject.peer);
  io("verdict", finding.verdict);
  io.list(finding.range);
  io.if_set("count", finding.count);
  if (io.has("signature")) finding.errors = {finding.range};
  std::vector<u32> bits = bits_in(finding.wrong_bits);
  if (!finding.errors) io.if_set("bits", bits);
  for (const u32 bit : bits) finding.wrong_bits |= u64{1} << (bit % 64);
  if (finding.errors) io.list(*finding.errors);
  if (io.has("expected")) finding.slowness = Slowness{};
  if (auto& slowness = finding.slowness) {
    io("gbps", slowness->gbps, kRateSteps);
    io("typical_gbps", slowness->typical_gbps, kRateSteps);
    io("expected", slowness->expected);
  }
  io.if_set("intermittent", finding.intermittent);
  io.or_null("test", finding.test);
  io("message", finding.message);
  io("rerun", finding.rerun);
  auto seconds = finding.first_seen ? std::optional(finding.first_seen->seconds) : std::nullopt;
  auto celsius = finding.first_seen.value_or(Moment{}).celsius;
  io("first_seconds", seconds, kMilliseconds);
  io("first_celsius", celsius);
  if (seconds) finding.first_seen = {*seconds, celsius};
  io("action", finding.action);
}

inline void list_fields(Fields& io, TestResult& test) {
  io("name", test.totals.test);
  io("status", test.status);
  io.if_set("reason", test.reason);
  if (test.status != TestStatus::finished) return;
  io("seconds", test.totals.seconds, kMicroseconds);
  io("device_seconds", test.totals.device_seconds, kMicroseconds);
  io("moved_bytes", test.totals.moved_bytes);
  io.added("runs", test.totals.runs);
}

inline void list_fields(Fields& io, Coverage& coverage) {
  io("tests", coverage.tests);
  io("bytes", coverage.bytes);
  io("bytes_in_both_polarities", coverage.bytes_in_both_polarities);
  io("seconds", coverage.seconds, kMicroseconds);
}

// An entry of `rates`: a measurement in GB/s that has no labels.
struct PlainRate : Measurement {};

inline void list_fields(Fields& io, PlainRate& rate) {
  io("name", rate.name);
  io("gbps", rate.value, kRateSteps);
  io("noise", rate.noise, kShareSteps);
}

inline void list_fields(Fields& io, Link& link) {
  io("peer", link.peer);
  io("path", link.path);
  io("gbps", link.gbps, kRateSteps);
}

inline void list_fields(Fields& io, SpeedBin& bin) {
  io.list(bin.range);
  io("gbps", bin.gbps, kRateSteps);
}

inline void list_fields(Fields& io, LatencyBin& bin) {
  io.list(bin.range);
  io("nanoseconds", bin.nanoseconds, 10);
}

inline void list_fields(Fields& io, MemoryResult& memory) {
  io("tested_bytes", memory.tested_bytes);
  io("tested_ranges", memory.tested);
  io.added("checked_bytes", memory.checked_bytes);
  io.added("spilled_bytes", memory.spilled_bytes);
  io("real_capacity_bytes", memory.real_capacity_bytes);
  ArenaTaken arena = memory.arena.value_or(ArenaTaken{});
  io.or_null("image", arena.image);
  io.or_null("launch_shape", memory.launch_shape);
  io.object("arena", memory.arena.has_value(), [&](Fields& inner) {
    inner("bytes", arena.arena_bytes);
    inner("free_bytes", arena.free_bytes);
    inner("headroom_bytes", arena.headroom_bytes);
    memory.arena = arena;
  });
  io("typical_gbps", memory.typical_gbps, kRateSteps);
  io("speed_map", memory.speeds);
  io("latency_map", memory.latencies);
  io("host_limits", memory.host_limits);
  io.added("kept_samples", memory.sampled);
}

inline void list_counters(Fields& io, const char* key, Counters& counts) {
  io.object(key, true, [&](Fields& inner) {
    for (const char* name : counters::kAll) {
      std::optional<u64> count = count_in(counts, name);
      inner.added(name, count);
      if (count) counts[name] = *count;
    }
  });
}

inline void list_fields(Fields& io, Health& health) {
  io.or_null("driver", health.driver);
  io.or_null("vbios", health.vbios);
  io.or_null("serial", health.serial);
  io.derived("link", text_or_null(describe_link(health)));
  io("link_generation", health.link_generation);
  io("link_width", health.link_width);
  io.added("full_link_generation", health.full_link_generation);
  io("full_link_width", health.full_link_width);
  io.added("slot_link_width", health.slot_link_width);
  io.added("c2c_link", health.has_c2c_link);
  io.added("nvlinks", health.nvlinks);
  io.added("fabric", health.fabric);
  io.added("subsystem_id", health.subsystem);
  io.derived("board_maker", text_or_null(health.subsystem ? board_maker_of(*health.subsystem) : ""));
  io.added("default_core_mhz", health.default_core_mhz);
  io.added("default_memory_mhz", health.default_memory_mhz);
  io("power_limit_watts", health.power_limit_watts);
  list_counters(io, "counters", health.counters);
  io.added("alarms", health.alarms);
}

inline void list_fields(Fields& io, ClockStep& step) {
  io("memory_mhz", step.memory_mhz);
  io("memory_offset", step.memory_offset);
  io("seconds", step.seconds, kMilliseconds);
  io("checked_bytes", step.checked_bytes);
  io("gbps", step.gbps, kRateSteps);
  io("noise", step.noise, kShareSteps);
  io("errors", step.errors);
  io("faults", step.faults);
  io("in_doubt", step.in_doubt);
}

inline void list_fields(Fields& io, TelemetryResult& telemetry) {
  io("health", telemetry.health);
  io.added("ecc_enabled", telemetry.ecc_enabled);
  io.added("log_position", telemetry.log_position);
  telemetry.health.ecc_enabled = telemetry.ecc_enabled.value_or(false);
  list_counters(io, "counters_before", telemetry.counters_before);
  io.object("peak", true, [&](Fields& inner) {
    for (const auto& [name, reading] : kReadings) inner(name, telemetry.peak.*reading);
    inner("throttle", telemetry.peak.throttle);
    inner("other_processes", telemetry.peak.other_processes);
  });
  io.object("under_load", true, [&loaded = telemetry.under_load](Fields& inner) {
    inner("core_mhz", loaded.core_mhz);
    inner("memory_mhz", loaded.memory_mhz);
    inner.added("core_offset", loaded.core_offset);
    inner.added("memory_offset", loaded.memory_offset);
    inner.added("link_generation", loaded.link_generation);
    inner.added("link_width", loaded.link_width);
  });
  io.added("memory_clocks", telemetry.clocks);
  // In columns, which keeps a fleet's results small.
  io.object("timeline", true, [&points = telemetry.timeline](Fields& inner) {
    const auto column = [&](const char* name, auto field, double steps = 0) {
      std::vector<std::remove_cvref_t<decltype(std::invoke(field, points[0]))>> values;
      for (TimePoint& point : points) values.push_back(std::invoke(field, point));
      inner(name, values, steps);
      points.resize(std::max(points.size(), values.size()));
      for (size_t i = 0; i < values.size(); ++i) std::invoke(field, points[i]) = values[i];
    };
    column("seconds", &TimePoint::seconds, kMilliseconds);
    column("gbps", &TimePoint::gbps, kRateSteps);
    column("errors", &TimePoint::errors);
    for (const auto& [name, reading] : kReadings)
      column(name, [member = reading](TimePoint& point) -> auto& { return point.peak.*member; });
  });
}

inline void list_fields(Fields& io, DeviceInfo& info) {
  std::string id = info.id();
  io("id", id);
  info.set_id(id);
  io("name", info.name);
  io.or_null("vendor", info.vendor);
  io.or_null("pci", info.pci);
  io.or_null("uuid", info.uuid);
  io("backend", info.backend);
  io.or_null("driver", info.driver);
  io.if_set("library", info.library);
  io("target", info.target);
  io.or_null("true_target", info.chip);
  io("memory_kind", info.kind);
  io("memory_bytes", info.memory_bytes);
  io("cache_bytes", info.cache_bytes);
  io.added("caches", info.caches);
  io.added("peak_gbps", info.peak_gbps, kRateSteps);
  io.or_null("bus_bits", info.bus_bits);
  io.or_null("rated_core_khz", info.core_khz);
  io.or_null("rated_memory_khz", info.memory_khz);
  io.added("managed_by_windows", info.under_wddm);
  io("display", info.display);
  auto units = info.names_units() && info.compute_units > 0 ? std::optional(info.compute_units) : std::nullopt;
  io.added("units", units);
  if (!io.is_reading()) return;
  info.compute_units = units.value_or(0);
  info.has_unit_ids = units && !info.is_cuda_or_hip();
}

inline void list_fields(Fields& io, TrialResult& trial) {
  io.list(trial.info);
  io("suite", trial.plan.suite_name);
  std::map<std::string, std::optional<std::string>> environment;
  for (const Variable& variable : trial.plan.job.environment) environment[variable.name] = variable.value;
  io("env", environment);
  trial.plan.job.environment.clear();
  for (const auto& [name, value] : environment) trial.plan.job.environment.push_back({name, value});
  io("purpose", trial.plan.job.purpose);
  io("until_stopped", trial.plan.job.options.until_stopped);
  io("tests_memory", trial.plan.tests_memory);
  io("kernels_loaded", trial.loaded);
  io("outcome", trial.outcome);
  io.added("passive", trial.passive);
  io.added("memory_through", trial.memory_twin);
  io("counts", trial.counts);
  io("verdict", trial.verdict);
  io("summary", trial.summary);
  io("card", trial.plan.card);
  io.object("coverage", trial.proved.seconds.has_value(), [&](Fields& inner) {
    inner("asked", trial.asked);
    inner("proved", trial.proved);
  });
  io("findings", trial.findings);
  io("clues", trial.clues);
  io("problems", trial.problems);
  io("notes", trial.notes);
  io.or_null("driver_output", trial.driver_output);
  io("rounds", trial.rounds);
  io("restarts", trial.restarts);
  io("moved_bytes", trial.moved_bytes);
  io("tests", trial.tests);
  auto rates = transformed(filtered(trial.measurements, &Measurement::is_plain_gbps),
                           [](const auto& each) { return PlainRate{each}; });
  io.derived("rates", rates);
  io("measurements", trial.measurements);
  io.derived("links", links_in(trial.measurements));
  const size_t units_tested = trial.tested_units ? trial.tested_units->size() : 0;
  io.derived("units_tested", trial.info.names_units() ? std::optional(units_tested) : std::nullopt);
  io.added("tested_unit_ids", trial.tested_units);
  io.list(trial.memory);
  list_grid(io, trial);
  list_curves(io, trial.memory);
  io.list(trial.telemetry);
}

inline void list_fields(Fields& io, MissingBackend& missing) {
  io("backend", missing.backend);
  io("cause", missing.cause);
  io("reason", missing.reason);
  io("remedy", missing.remedy);
}

inline void list_fields(Fields& io, RankedCause& cause) {
  io("cause", cause.cause);
  io.or_null("gpu", cause.gpu);
  io.derived("title", std::string(title_of(cause.cause)));
  io("lines", cause.lines);
  io("line_count", cause.line_count);
  io("evidence", cause.evidence);
  io("cannot_prove", cause.cannot_prove);
  io("next_step", cause.next_step);
}

inline void list_fields(Fields& io, Origin& origin) {
  io.or_null("host", origin.host);
  io("rank", origin.rank);
  io.or_null("gpu", origin.gpu);
  io.or_null("pci", origin.pci);
}

inline void list_fields(Fields& io, Explanation& explanation) {
  io.derived("format", kDocumentFormat);
  io.derived("summary", describe_likeliest(explanation) + ".");
  io("lines_read", explanation.lines_read);
  io("causes", explanation.causes);
  io.added("first_failure", explanation.first_failure);
  io.added("unknown_errors", explanation.unknown_errors);
  io.added("dismissed", explanation.dismissed);
  io.added("notes", explanation.notes);
  io.object("facts", true, [&](Fields& inner) {
    for (const std::string& name : inner.keys()) explanation.facts[name];
    for (auto& [name, values] : explanation.facts) {
      if (name != "xid" && name != "sxid" && name != "rank" && !name.ends_with("_bytes")) {
        inner(name, values);
        continue;
      }
      auto numbers = transformed(std::exchange(values, {}), [](const auto& value) { return whole_number(value); });
      inner(name, numbers);
      for (const auto& number : numbers) values.push_back(number ? std::to_string(*number) : "");
    }
  });
}

inline void list_fields(Fields& io, CardSupport& card) {
  io("target", card.target);
  io("runs", card.runs);
  io("override", card.override);
  io("override_is_set", card.is_set);
  io("sentence", card.sentence);
  io("share", card.share, kShareSteps);
  io("lacking", card.lacking);
  io.or_null("id", card.id);
  io.or_null("name", card.name);
}

inline void list_fields(Fields& io, Conclusion& conclusion) {
  io("outcome", conclusion.outcome);
  io("cause", conclusion.cause);
  io("sentence", conclusion.sentence);
  io("ruled_out", conclusion.ruled_out);
  io.or_null("next_step", conclusion.next_step);
  io("differences", conclusion.differences);
}

inline void list_fields(Fields& io, Result& result) {
  io("format", result.run.format);
  io("verdict", result.verdict);
  io("summary", result.summary);
  io.added("not_covered", result.gaps.list);
  io.or_null("next_run", result.gaps.next);
  io("version", result.run.version);
  io("judged_by", result.judged_by);
  io("host", result.run.host);
  io.added("platform", result.run.platform);
  io("started", result.run.time);
  io("seconds", result.seconds, kMicroseconds);
  io("suite", result.run.suite_name);
  io("seed", result.run.seed);
  io.or_null("note", result.run.note);
  io("folder", result.folder);
  io.added("gpu_count", result.gpu_count);
  io.added("driver_hung", result.is_driver_hung);
  io("problems", result.problems);
  io("notes", result.notes);
  io("explanation", result.explanation);
  io("conclusion", result.conclusion);
  io.added("framework_support", result.framework_support);
  io("second_opinions", result.second_opinions);
  io("safe_overrides", result.safe_overrides);
  io("missing_backends", result.missing_backends);
  io("devices", result.trials);
}

}  // namespace vramwalk::result_fields
