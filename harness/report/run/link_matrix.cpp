#include "report/run/link_matrix.h"

#include "base/text.h"
#include "model/link.h"

namespace vramwalk {
namespace {

// One cell of the table, and the verdict that colours it.
struct LinkCell {
  std::string text;
  Verdict verdict = Verdict::pass;
  std::string_view legend{};  // for the mark in its text, if it has one
};

bool is_of_a_link_test(const Finding& finding) {
  return finding.subject.component == Component::link && finding.symptom() != Symptom::reported;
}

std::string word_for(const Finding& finding) {
  if (finding.kind == FindingKind::lost_writes) return "lost";
  if (finding.symptom() == Symptom::stopped) return name_of(finding.kind);
  return finding.symptom() == Symptom::slow ? "slow" : "wrong";
}

LinkCell cell_of(const TrialResult& card, const std::string& peer, bool from_host) {
  const auto link = link_to(peer, card.measurements);
  std::optional<double> gbps = link ? std::optional(link->gbps) : std::nullopt;
  if (from_host) gbps = upload_gbps_in(card.measurements);
  LinkCell cell{gbps ? fmt::format("{:.1f}", *gbps) : ""};
  if (link && link->path == kThroughHost) {
    cell.text += "*";
    cell.legend = "* through the host, as is normal for cards without direct access to each other";
  }
  std::string word;
  for (const Finding& finding : filtered(card.findings, is_of_a_link_test)) {
    if (finding.subject.peer != peer || !is_worse(finding.verdict, cell.verdict)) continue;
    cell.verdict = finding.verdict;
    word = word_for(finding);
  }
  if (!word.empty() && !cell.legend.empty()) cell.legend = "* through the host";
  if (!word.empty()) cell.text += (gbps ? " " : "") + word;
  return cell.text.empty() ? LinkCell{"?", Verdict::pass, "? not measured"} : cell;
}

}  // namespace

Table link_matrix(const Result& result) {
  std::vector<const TrialResult*> cards;
  for (const TrialResult& trial : result.trials) {
    const auto is_of_peer = [](const Finding& finding) {
      return is_of_a_link_test(finding) && finding.subject.peer != kHostPeer;
    };
    const bool was_tested =
        std::ranges::any_of(trial.measurements, is_of_link) || std::ranges::any_of(trial.findings, is_of_peer);
    if (was_tested && !includes(cards, trial.info.id(), [](const TrialResult* card) { return card->info.id(); }))
      cards.push_back(&trial);
  }
  if (cards.empty()) return {};

  Table matrix{"Links, in GB/s from each row to each column", {"", kHostPeer}, {{kHostPeer, "-"}}};
  std::vector<std::string> notes;
  const auto shown = [&](const LinkCell& cell) {
    if (!cell.legend.empty()) add_once(notes, std::string(cell.legend));
    return cell.verdict == Verdict::pass ? Cell(cell.text) : Cell(cell.text, cell.verdict);
  };
  for (const TrialResult* card : cards) {
    matrix.head.emplace_back(card->info.id());
    matrix.rows.front().push_back(shown(cell_of(*card, kHostPeer, true)));
    TableRow row{card->info.id(), shown(cell_of(*card, kHostPeer, false))};
    for (const TrialResult* other : cards)
      row.push_back(other == card ? Cell("-") : shown(cell_of(*card, other->info.id(), false)));
    matrix.rows.push_back(std::move(row));
  }
  // Beside a pair that is slow for it, the way through the host is not normal.
  if (includes(notes, "* through the host"))
    std::erase_if(notes, [](const std::string& note) { return note.starts_with("* through the host,"); });
  matrix.legend = joined(notes, "   ");
  return matrix;
}

}  // namespace vramwalk
