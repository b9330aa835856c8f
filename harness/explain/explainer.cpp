#include "explain/explainer.h"

#include <re2/re2.h>

#include <utility>

#include "explain/summing_up.h"

namespace vramwalk {
namespace {

constexpr size_t kMostReadings = 4096;
constexpr size_t kMostGpus = 256;
// A rule that has matched for more GPUs keeps only the first line of each, which bounds the memory.
constexpr size_t kMostGpusInDetail = 32;

// A message that has come this often is a program's, so the words around it are no longer looked at.
constexpr u64 kRoutineCount = 32;

// Taking a rule out of the search takes as long as this many matches.
constexpr u64 kMostIdleMatches = 100'000;

const Rule& rule_at(size_t index) { return rule_book().rules[index]; }

bool finds(const RE2& pattern, std::string_view text) { return RE2::PartialMatch({text.data(), text.size()}, pattern); }

Certainty certainty_of(const Rule& rule) { return rule.of_gpu ? Certainty::names_gpu : Certainty::any_error; }

}  // namespace

void Explainer::scan(Range starts) {
  const std::string_view text = window_.normalized();
  for (size_t from = starts.begin; from < starts.end; ++from) {
    from = std::max<size_t>(from, subtract_or_zero(log_.covered_until, window_.passed()));
    const auto match = from < starts.end ? matcher_.find(text, from) : std::nullopt;
    if (!match) break;
    from = static_cast<size_t>(match->data() - text.data());
    if (from >= starts.end) break;

    key_ = *match;
    const auto known = log_.readings.find(key_);
    const bool is_new = known == log_.readings.end();
    const std::vector<size_t> new_rules = is_new ? matcher_.rules_at(*match) : std::vector<size_t>();
    const std::vector<size_t>& rules = is_new ? new_rules : known->second.rules;
    if (is_only_mentioned(*match, rules, from)) continue;
    const Reading& reading = is_new ? reading_of(*match, rules, from) : known->second;
    if (reading.reach > 0) {
      log_.named_gpu = reading.gpu;
      log_.named_until = window_.passed() + from + reading.reach;
    }
    for (const Hit& hit : reading.hits) apply(hit, reading.gpu, from);
    for (const size_t rule : reading.exhausted_rules) {
      if (++idle_matches_[rule] == kMostIdleMatches) matcher_.retire(rule);
    }
  }
  note_survivals();
}

// A long line can hold thousands of matches, so a rule keeps its answer for the last line that it looked at.
bool Explainer::suits_line(size_t index, size_t position) {
  const Rule& rule = rule_at(index);
  if (!rule.line && !rule.unless) return true;
  auto& [line_end, suits] = log_.suited_lines[index];
  const u64 end = window_.passed() + window_.end_of_line(position);
  if (std::exchange(line_end, end) != end) {
    const std::string_view line = window_.whole_line(position);
    suits = (!rule.line || finds(*rule.line, line)) && (!rule.unless || !finds(*rule.unless, line));
  }
  return suits;
}

bool Explainer::is_only_mentioned(std::string_view match, const std::vector<size_t>& rules, size_t position) {
  const bool is_title = window_.is_link_title(position);
  const auto is_routine = [&](size_t rule) { return log_.match_counts[rule] >= kRoutineCount; };
  if (!is_title && std::ranges::all_of(rules, is_routine)) return false;
  const auto [before, after] = window_.text_around(position);
  const auto why = is_title ? kLinkTitle : why_only_mentioned(before, after);
  if (!why) {
    for (const size_t rule : rules) ++log_.match_counts[rule];
    return false;
  }
  // A word such as "error" says too little for its denial to mean anything.
  if (std::ranges::all_of(rules, [](size_t rule) { return rule_at(rule).kind == RuleKind::unknown_error; }))
    return true;
  const u64 line = window_.line_at(position);
  const auto tells_trouble = [](size_t rule) {
    return !rule_at(rule).causes.empty() || rule_at(rule).kind == RuleKind::error_code;
  };
  if (std::ranges::any_of(rules, tells_trouble)) {
    log_.quoted_lines.mark_known(line);
    if (log_.quoted_lines.wants_dismissed())
      log_.quoted_lines.dismiss({line, window_.excerpt_at(position), std::string(*why)});
  }
  // The rest of the clause is part of what is denied.
  const std::string_view clause =
      window_.normalized().substr(position, std::min(match.size(), window_.end_of_line(position) - position));
  log_.covered_until = window_.passed() + position + std::min(clause.size(), clause.find_first_of(",;"));
  return true;
}

const Explainer::Reading& Explainer::reading_of(std::string_view match, const std::vector<size_t>& rules,
                                                size_t position) {
  if (log_.readings.size() == kMostReadings) log_.readings.clear();
  Reading& reading = log_.readings[key_];
  reading.rules = rules;
  for (const size_t index : rules) read_rule(index, match, position, reading);
  // Of the rules that start at one place, the more particular ones count.
  const auto prefer = [&](auto is_better, auto yields) {
    const auto of_rule = [](auto test) { return [test](const Hit& hit) { return test(rule_at(hit.rule)); }; };
    if (std::ranges::any_of(reading.hits, of_rule(is_better))) std::erase_if(reading.hits, of_rule(yields));
  };
  const auto is_harmless = [](const Rule& rule) { return rule.kind == RuleKind::harmless; };
  prefer([](const Rule& rule) { return !rule.fallback && !rule.causes.empty(); }, std::mem_fn(&Rule::fallback));
  prefer(std::mem_fn(&Rule::covers), std::not_fn(&Rule::covers));
  prefer(is_harmless, std::not_fn(is_harmless));
  return reading;
}

void Explainer::read_rule(size_t index, std::string_view match, size_t position, Reading& reading) {
  const Rule& rule = rule_at(index);
  const auto offset_of = [&](std::string_view part) { return static_cast<size_t>(part.data() - match.data()); };
  Captures captures = matcher_.captures(index, match);
  // Normalized, "GTX 970 major" reads like a GTX 970M.
  std::erase_if(captures, [&](const auto& capture) {
    return (capture.first == "y" || capture.first == "z") &&
           window_.word_at(position + offset_of(capture.second)).size() > capture.second.size();
  });
  if (rule.kind == RuleKind::places_rank) log_.ranks.add(captures, window_.whole_line(position));

  Facts facts = facts_of(rule, captures);
  if (const auto value = captured(captures, "override")) {
    const auto [before, after] = window_.text_around(position + offset_of(*value) - 1);
    const auto assigned = assigned_value(before, after, *value);
    if (!assigned) return;
    facts["override"] = {*assigned};
  }
  for (const char* name : {"gpu", "other_device", "link", "pci"}) {
    if (const auto named = values_of(facts, name); !named.empty()) reading.gpu = named.front();
  }
  facts.erase("link");
  if (!reading.gpu.empty()) reading.reach = std::max(reading.reach, rule.reach);
  const bool is_exhausted = !add_facts(log_.facts, facts) || captures.empty();

  const bool only_gives_facts = rule.kind == RuleKind::event && rule.causes.empty() && !rule.covers;
  if (only_gives_facts && is_exhausted && rule.reach == 0) reading.exhausted_rules.push_back(index);
  if (only_gives_facts || (rule.only_if == "memory-to-spare" && !has_memory_to_spare(facts))) return;
  Hit& hit = reading.hits.emplace_back(Hit{index, rule.covers ? matcher_.length_of(index, match) : 0});
  if (const auto code = captured(captures, "code")) {
    hit.code_begin = offset_of(*code);
    hit.is_number = starts_number(*code);
    if (!hit.is_number) hit.meaning = rule.codes.find(*code);
  }
}

void Explainer::apply(const Hit& hit, const std::string& gpu, size_t position) {
  const Rule& rule = rule_at(hit.rule);
  QuotedLines& quoted_lines = log_.quoted_lines;
  if (rule.kind == RuleKind::unknown_error) {
    // Such lines are quoted only where there is no cause.
    const bool is_idle = log_.has_cause || quoted_lines.is_full(certainty_of(rule));
    if (is_idle && ++idle_matches_[hit.rule] == kMostIdleMatches) matcher_.retire(hit.rule);
    if (is_idle || !quoted_lines.wants_unknown(certainty_of(rule), window_.line_at(position))) return;
  }
  if (!suits_line(hit.rule, position)) return;
  if (rule.covers) log_.covered_until = std::max(log_.covered_until, window_.passed() + position + hit.end);

  if (rule.kind == RuleKind::unknown_error) {
    quoted_lines.add_unknown(certainty_of(rule), {window_.line_at(position), window_.excerpt_at(position), ""});
  } else if (rule.kind == RuleKind::error_code) {
    apply_code(hit, gpu, position);
  } else if (rule.kind == RuleKind::harmless) {
    quoted_lines.mark_known(window_.line_at(position));
    if (!rule.means.empty() && quoted_lines.wants_dismissed())
      quoted_lines.dismiss({window_.line_at(position), window_.excerpt_at(position), rule.means});
    quoted_lines.mark_known(window_.line_at(position + hit.end - 1));
    if (rule.undoes) mark_survived(*rule.undoes);
  } else if (rule.kind == RuleKind::remark || !rule.causes.empty()) {
    note(hit.rule, gpu, position);
  }
}

void Explainer::apply_code(const Hit& hit, const std::string& gpu, size_t position) {
  const Rule& api = rule_at(hit.rule);
  // Normalized, a number runs on into the digits that start the next line.
  const auto meaning = hit.is_number ? api.codes.find(window_.word_at(position + hit.code_begin)) : hit.meaning;
  const u64 line = window_.line_at(position);
  if (meaning) {
    if (*meaning && suits_line(**meaning, position)) note(**meaning, gpu, position);
    if (!*meaning) log_.quoted_lines.mark_known(line);
    return;
  }
  const bool is_code = line == window_.line_at(position + hit.code_begin) &&
                       (hit.is_number || window_.word_at(position).size() > hit.code_begin ||
                        window_.normalized()[position + hit.code_begin - 1] == '_');
  const Certainty certainty = is_code ? Certainty::code_of_api : Certainty::names_gpu;
  if ((is_code || !log_.has_cause) && log_.quoted_lines.wants_unknown(certainty, line))
    log_.quoted_lines.add_unknown(certainty, {line, window_.excerpt_at(position), is_code ? api.means : ""});
}

void Explainer::note(size_t rule, const std::string& gpu, size_t position) {
  const Rule& applied = rule_at(rule);
  const u64 in_log = window_.passed() + position;
  const std::string& device = gpu.empty() && applied.of_gpu && in_log < log_.named_until ? log_.named_gpu : gpu;
  std::map<std::string, RuleMatch>& by_gpu = log_.matches[rule];
  const u64 line = window_.line_at(position);
  if (!applied.causes.empty()) log_.quoted_lines.mark_known(line);
  auto known = by_gpu.find(device);
  if (known == by_gpu.end()) {
    if (by_gpu.size() == kMostGpus) return;
    known =
        by_gpu.emplace(device, RuleMatch{&applied, device, {line, window_.excerpt_at(position), applied.means}, in_log})
            .first;
  }
  RuleMatch& matched = known->second;
  log_.has_cause = log_.has_cause || (matched.line_count >= kKeptLines && !applied.causes.empty() &&
                                      applied.only_if.empty() && !applied.survivable && !applied.supporting);
  matched.last_position = in_log;
  matched.is_survived = false;
  if (std::exchange(matched.last_line, line) == line || ++matched.line_count > kKeptLines) return;
  if (by_gpu.size() > kMostGpusInDetail && !matched.occurrences.empty()) return;
  const std::string_view text = window_.whole_line(position);
  matched.occurrences.push_back({line, origin_of_line(text), time_of_line(text)});
}

void Explainer::mark_survived(Cause cause) {
  for (auto& by_gpu : log_.matches) {
    for (auto& [gpu, matched] : by_gpu) {
      const Rule& rule = *matched.rule;
      if (rule.causes.contains(cause) && rule.causes.at(cause) == rule.greatest_weight()) matched.is_survived = true;
    }
  }
}

// Signs of work are in every line of some logs, so they are sought only while a warning waits for one.
void Explainer::note_survivals() {
  for (size_t rule = 0; rule < log_.matches.size(); ++rule) {
    if (!rule_at(rule).survivable) continue;
    for (auto& [gpu, matched] : log_.matches[rule]) {
      const std::string_view since =
          window_.normalized().substr(subtract_or_zero(matched.last_position, window_.passed()));
      matched.is_survived = matched.is_survived || finds(*rule_book().progress, since);
    }
  }
}

Explanation Explainer::explain_alone(std::string_view text) {
  window_ = new_window();
  log_ = {};
  feed(text);
  return finish();
}

Explanation Explainer::finish(Platform platform) {
  window_.finish();
  std::vector<RuleMatch> matches;
  for (const auto& by_gpu : log_.matches) {
    for (const auto& [gpu, matched] : by_gpu) matches.push_back(matched);
  }
  Explanation explanation = sum_up(matches, log_.facts, log_.ranks, log_.quoted_lines, platform);
  explanation.lines_read = window_.lines_read();
  return explanation;
}

}  // namespace vramwalk
