#include "report/targets_report.h"

#include "base/path.h"
#include "base/text.h"
#include "model/code_targets.h"

namespace vramwalk {
namespace {

constexpr size_t kShownFiles = 12;
constexpr size_t kShownLacking = 4;

std::string card_lines(const CardSupport& card, const Palette& palette) {
  const std::string who = card.id.empty() ? "" : fmt::format("{} ({}): ", card.id, card.name);
  std::string text = palette.bold(palette.wrap(printable(who + card.sentence), 0, 2));
  if (card.lacking.empty() || !(card.runs || card.override)) return text;
  auto names = transformed(card.lacking, [](const std::string& path) { return Path(path).filename().string(); });
  const bool lacks_blas =
      std::ranges::any_of(names, [](const std::string& name) { return name.find("cublas") != std::string::npos; });
  if (names.size() > kShownLacking) {
    names.resize(kShownLacking);
    names.back() += fmt::format(" and {} more", card.lacking.size() - kShownLacking);
  }
  return text + palette.wrap(
                    printable("Without code for this card: " + joined(names) +
                              (lacks_blas ? ". Nearly every model multiplies matrices with cuBLAS, and will fail there."
                                          : ". That matters only to a program that uses such a library.")),
                    2);
}

std::string file_lines(const std::string& heading, const std::vector<CodeFile>& files, const Palette& palette) {
  std::string text = files.empty() ? "" : "\n" + heading + "\n";
  for (size_t index = 0; index < std::min(files.size(), kShownFiles); ++index) {
    const std::vector<std::string> targets = targets_of(files[index]);
    text += "  " + palette.faint(printable(files[index].path)) + "\n" +
            palette.wrap(targets.empty() ? "none: its kernel packs are not installed" : joined(targets, " "), 4);
  }
  if (files.size() > kShownFiles) text += fmt::format("  And {} more, with --json.\n", files.size() - kShownFiles);
  return text;
}

}  // namespace

std::string targets_text(const Framework& framework, const std::vector<CardSupport>& cards,
                         const std::vector<std::string>& problems, const Palette& palette) {
  std::string text;
  for (const CardSupport& card : cards) text += card_lines(card, palette);
  for (const std::string& problem : problems) text += palette.bold(palette.wrap(printable(problem), 0, 2));
  if (text.empty())
    text = "No NVIDIA or AMD card was found here. To ask about one, add --target sm_86 or --target gfx1031.\n";
  text += file_lines("The files that decide, and the GPUs that they were built for:",
                     filtered(framework.files, &CodeFile::is_required), palette);
  text += file_lines("Other files:", filtered(framework.files, std::not_fn(&CodeFile::is_required)), palette);
  if (!framework.notes.empty()) text += "\n";
  for (const std::string& note : framework.notes) text += palette.wrap("Note: " + printable(note) + ".", 0, 2);
  return text;
}

}  // namespace vramwalk
