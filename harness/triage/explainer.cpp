#include "triage/explainer.h"

#include <utf8.h>

#include <utility>

#include "base/text.h"
#include "triage/facts.h"

namespace vramwalk {
namespace {

constexpr size_t kMostReadings = 4096;
constexpr size_t kMostGpus = 256;

u64 bytes_in(const Facts& facts, const std::string& name) {
  const auto values = values_of(facts, name);
  return values.empty() ? 0 : whole_number(values.front()).value_or(0);
}

// So much that neither rounding nor fragments explain the refusal.
bool has_memory_to_spare(const Facts& facts) {
  return bytes_in(facts, "free_bytes") > (2 * bytes_in(facts, "requested_bytes")) + kGiB;
}

// A long line is cut around the match, between characters.
std::string excerpt(std::string_view before, std::string_view after) {
  constexpr size_t kLongest = 240;
  const std::string line = std::string(before).append(after);
  size_t begin = std::min(subtract_or_zero(before.size(), kLongest / 4), subtract_or_zero(line.size(), kLongest));
  size_t end = std::min(line.size(), begin + kLongest);
  const auto starts_character = [&](size_t at) { return utf8::find_invalid(line.substr(at, 4)) != 0; };
  while (begin < before.size() && !starts_character(begin)) ++begin;
  while (end < line.size() && !starts_character(end)) ++end;
  return (begin > 0 ? "..." : "") + printable(trimmed(line.substr(begin, end - begin))) +
         (end < line.size() ? "..." : "");
}

}  // namespace

void Explainer::scan(Range starts) {
  const std::string_view text = window_.squeezed();
  for (size_t from = starts.begin; from < starts.end; ++from) {
    const auto match = matcher_.find(text, from);
    if (!match) return;
    from = static_cast<size_t>(match->data() - text.data());
    if (from >= starts.end) return;

    key_ = *match;
    auto known = readings_.find(key_);
    if (known == readings_.end()) {
      if (readings_.size() == kMostReadings) readings_.clear();
      known = readings_.emplace(key_, read(*match, from)).first;
    }
    const Reading& reading = known->second;
    if (reading.reach > 0) {
      named_gpu_ = reading.gpu;
      named_until_ = window_.passed() + from + reading.reach;
    }
    for (const size_t rule : reading.rules) {
      const bool follows_name =
          reading.gpu.empty() && rule_book().rules[rule].of_gpu && window_.passed() + from < named_until_;
      note(rule, follows_name ? named_gpu_ : reading.gpu, from);
    }
  }
}

Explainer::Reading Explainer::read(std::string_view match, size_t position) {
  Reading reading;
  for (const size_t index : matcher_.rules_at(match)) {
    const Rule& rule = rule_book().rules[index];
    const Captures captures = matcher_.captures(index, match);
    Facts facts = facts_of(rule, captures);
    if (const auto value = std::ranges::find(captures, "override", &Captures::value_type::first);
        value != captures.end()) {
      const auto [before, after] =
          window_.text_around(position + static_cast<size_t>(value->second.data() - match.data()) - 1);
      const auto assigned = assigned_value(before, after, value->second);
      if (!assigned) continue;
      facts["override"] = {*assigned};
    }
    for (const char* name : {"gpu", "pci"}) {
      if (const auto named = values_of(facts, name); !named.empty()) reading.gpu = named.front();
    }
    if (!reading.gpu.empty()) reading.reach = std::max(reading.reach, rule.reach);
    if (!rule.causes.empty() && (rule.only_if != "memory-to-spare" || has_memory_to_spare(facts)))
      reading.rules.push_back(index);
    // A rule that only gathers facts has done its work once no more are kept.
    const bool is_spent = !add_facts(facts_, facts) || captures.empty();
    if (is_spent && rule.causes.empty() && rule.reach == 0) matcher_.retire(index);
  }
  const auto is_fallback = [](size_t index) { return rule_book().rules[index].fallback; };
  if (!std::ranges::all_of(reading.rules, is_fallback)) std::erase_if(reading.rules, is_fallback);
  return reading;
}

void Explainer::note(size_t rule, const std::string& gpu, size_t position) {
  std::map<std::string, Sighting>& by_gpu = sightings_[rule];
  const u64 line = window_.line_at(position);
  auto known = by_gpu.find(gpu);
  if (known == by_gpu.end()) {
    if (by_gpu.size() == kMostGpus) return;
    const Rule& matched = rule_book().rules[rule];
    const auto [before, after] = window_.text_around(position);
    known = by_gpu
                .emplace(
                    gpu,
                    Sighting{&matched, gpu, {line, excerpt(before, after), matched.means}, window_.passed() + position})
                .first;
  }
  Sighting& sighting = known->second;
  if (std::exchange(sighting.last_line, line) == line) return;
  if (++sighting.line_count <= kKeptLines) sighting.lines.push_back(line);
}

Explanation Explainer::explain_alone(std::string_view text) {
  window_ = new_window();
  readings_.clear();
  for (auto& by_gpu : sightings_) by_gpu.clear();
  facts_.clear();
  named_until_ = 0;
  feed(text);
  return finish();
}

std::string Explainer::verdict() const {
  for (const char* verdict : {"fail", "degraded"}) {
    for (size_t rule = 0; rule < sightings_.size(); ++rule) {
      if (!sightings_[rule].empty() && rule_book().rules[rule].verdict == verdict) return verdict;
    }
  }
  return "note";
}

Explanation Explainer::finish() {
  window_.finish();
  std::vector<Sighting> sightings;
  for (const auto& by_gpu : sightings_) {
    for (const auto& [gpu, sighting] : by_gpu) sightings.push_back(sighting);
  }
  return {window_.lines_read(), rank_causes(std::move(sightings), facts_), facts_};
}

std::optional<DriverReported> DriverLogReader::read(const std::string& line) {
  constexpr size_t kMostKinds = 64;
  if (told_.size() >= kMostKinds) return std::nullopt;
  if (!explainer_) explainer_.emplace();
  const Explanation explanation = explainer_->explain_alone(line);
  if (explanation.causes.empty()) return std::nullopt;
  const Cause& cause = explanation.causes.front();
  const std::string verdict = explainer_->verdict();
  if (!told_.insert(verdict + cause.evidence.front().meaning).second) return std::nullopt;
  return DriverReported{
      cause.evidence.front().text, cause.evidence.front().meaning, cause.cause, cause.weight, cause.next_step, verdict};
}

}  // namespace vramwalk
