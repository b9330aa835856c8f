#include "report/link_matrix.h"

#include "base/text.h"
#include "model/link.h"

namespace vramwalk {
namespace {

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

LinkMatrix link_matrix(const Result& result) {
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

  LinkMatrix matrix{{{{""}, {kHostPeer}}, {{kHostPeer}, {"-"}}}, ""};
  for (const TrialResult* card : cards) {
    matrix.rows[0].push_back({card->info.id()});
    matrix.rows[1].push_back(cell_of(*card, kHostPeer, true));
    std::vector<LinkCell> row{{card->info.id()}, cell_of(*card, kHostPeer, false)};
    for (const TrialResult* other : cards)
      row.push_back(other == card ? LinkCell{"-"} : cell_of(*card, other->info.id(), false));
    matrix.rows.push_back(std::move(row));
  }
  std::vector<std::string> notes;
  for (const auto& row : matrix.rows) {
    for (const LinkCell& cell : row) {
      if (!cell.legend.empty()) add_once(notes, std::string(cell.legend));
    }
  }
  // Beside a pair that is slow for it, the way through the host is not normal.
  if (includes(notes, "* through the host"))
    std::erase_if(notes, [](const std::string& note) { return note.starts_with("* through the host,"); });
  matrix.legend = joined(notes, "   ");
  return matrix;
}

}  // namespace vramwalk
