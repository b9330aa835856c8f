// Lays out a document for a terminal, a pipe or a file.
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "report/text_heat_map.h"
#include "report/text_table.h"
#include "report/writers.h"

namespace vramwalk {
namespace {

constexpr size_t kStep = 2;

class TextWriter {
 public:
  explicit TextWriter(const TextOptions& options) : palette_(options.palette), is_verbose_(options.is_verbose) {}

  std::string write(const Document& document) && {
    // In a pipe the answer stays on one line, for `head -1`.
    const std::string answer = printable(document.label + ": " + document.headline);
    text_ = palette_.is_for_terminal() ? palette_.wrap(answer, 0, kStep) : answer + "\n";
    paint_start(0, document.label, document.verdict);
    write(document.blocks);
    for (const Details& details : document.details) {
      if (!is_verbose_) break;
      add(Heading{details.title});
      write(details.blocks);
    }
    const bool has_more = !is_verbose_ && !document.details.empty();
    if (indent_ > 0) add(SectionEnd{});
    add(Sentence{document.origin + (has_more ? " " + document.way_to_details : ""), "", Sentence::Style::faint});
    if (!document.files.empty()) text_ += printable(document.files) + "\n";
    write_closing(document.closing);
    return std::move(text_);
  }

 private:
  void write(const Blocks& blocks) {
    for (const Block& block : blocks) std::visit([this](const auto& each) { this->add(each); }, block);
  }

  // In a pipe they are one line, for `tail -1`.
  void write_closing(const Blocks& blocks) {
    const std::string before = std::exchange(text_, "");
    write(blocks);
    if (!palette_.is_for_terminal() && !text_.empty())
      text_ = replaced(replaced(trimmed(text_), "\n" + std::string(kStep, ' '), " "), "\n", " ") + "\n";
    text_.insert(0, before);
  }

  // Colour is added after wrapping, since its codes take no room.
  void paint_start(size_t at, const std::string& words, std::optional<Verdict> verdict) {
    if (words.empty() || text_.compare(at, words.size(), words) != 0) return;
    text_.replace(at, words.size(), verdict ? palette_.as(*verdict, words) : palette_.bold(words));
  }

  void add_labelled(const std::string& label, const std::string& text, std::optional<Verdict> verdict) {
    const size_t at = text_.size() + indent_;
    text_ += palette_.wrap(printable(label.empty() ? text : label + ": " + text), indent_, label.empty() ? 0 : kStep);
    paint_start(at, printable(label), verdict);
  }

  void add(const Heading& heading) {
    const std::string verdict = heading.verdict ? ": " + name_of(*heading.verdict) : "";
    std::string lines = palette_.wrap(printable(heading.text) + verdict, 0, kStep);
    lines.pop_back();
    add(SectionEnd{});
    text_ += palette_.bold(lines) + "\n";
    indent_ = kStep;
  }

  void add(SectionEnd /*end*/) {
    if (!text_.ends_with("\n\n")) text_ += "\n";
    indent_ = 0;
  }

  void add(const Sentence& sentence) {
    if (sentence.text.empty()) return;
    if (sentence.style != Sentence::Style::faint) {
      add_labelled(sentence.label, sentence.text, std::nullopt);
      return;
    }
    std::string lines = palette_.wrap(printable(trimmed(sentence.text)), indent_);
    lines.pop_back();
    text_ += palette_.faint(lines) + "\n";
  }

  void add(const AdviceBlock& advice) {
    for (const std::string& step : advice.steps) {
      if (&step == advice.steps.data()) {
        add_labelled("What to do", step, std::nullopt);
      } else {
        text_ += palette_.wrap(printable(step), indent_ + kStep);
      }
    }
  }

  void add(const CommandLine& command) {
    text_ += fmt::format("{:{}}{}: {}\n", "", indent_, palette_.bold(command.label), printable(command.text));
  }

  void add(const Quote& quote) {
    text_ += fmt::format("{:{}}{}:\n", "", indent_, palette_.bold(quote.label));
    for (const std::string& line : quote.lines) text_ += fmt::format("{:{}}{}\n", "", indent_ + kStep, printable(line));
  }

  void add(const FindingBlock& finding) {
    add_labelled(finding.title, finding.text, finding.verdict);
    for (const std::string& remark : finding.remarks) text_ += palette_.wrap(printable(remark), indent_ + kStep);
  }

  void add(const Table& table) {
    if (table.rows.empty()) return;
    if (indent_ == 0) add(SectionEnd{});
    if (!table.title.empty()) text_ += palette_.wrap(printable(table.title) + ":", indent_);
    const size_t indent = indent_ + (table.title.empty() && indent_ > 0 ? 0 : kStep);
    text_ += table_lines(table, indent, palette_);
    if (!table.legend.empty()) text_ += palette_.wrap(printable(table.legend), indent);
  }

  [[nodiscard]] std::string symbols(std::span<const Mark> marks) const {
    std::string line;
    for (auto run = marks.begin(); run != marks.end();) {
      const auto next = std::find_if(run, marks.end(), [&](const Mark& mark) { return mark != *run; });
      const std::string same(static_cast<size_t>(next - run), run->symbol);
      line += *run == kUntested ? palette_.faint(same) : palette_.as(run->colour, same);
      run = next;
    }
    return line;
  }

  [[nodiscard]] std::string legend(const std::set<Mark>& used) const {
    return joined(transformed(std::views::reverse(used),
                              [&](const Mark& mark) { return symbols({&mark, 1}) + " " + mark.meaning; }),
                  "   ");
  }

  void add(const Map& map) {
    constexpr size_t kMostColumns = 66;
    constexpr size_t kMemoryColumns = 64;
    const size_t columns = std::clamp<size_t>(subtract_or_zero(palette_.columns(), indent_ + 2), 8, kMostColumns);
    const size_t count = map.cells.empty() ? std::min(columns, kMemoryColumns) : map.cells.size();
    std::vector<Mark> marks;
    marks.reserve(count);
    for (u64 index = 0; index < count; ++index)
      marks.push_back(map.worst_in({map.length * index / count, map.length * (index + 1) / count}));
    add(Sentence{map.title});
    for (size_t first = 0; first < count; first += columns) {
      text_ += fmt::format("{:{}}[{}]\n", "", indent_,
                           symbols(std::span(marks).subspan(first, std::min(columns, count - first))));
    }
    text_ += fmt::format("{:{}}{}\n", "", indent_ + 1, legend({marks.begin(), marks.end()}));
  }

  void add(const Grid& grid) {
    if (!is_verbose_ || grid.rows.empty()) return;
    size_t width = 0;
    for (const GridRow& row : grid.rows) width = std::max(width, width_of(printable(row.name)));
    std::set<Mark> used;
    if (indent_ == 0) add(SectionEnd{});
    for (const GridRow& row : grid.rows) {
      text_ += fmt::format("{:{}}{:{}}  {}\n", "", kStep, printable(row.name), width, symbols(row.marks));
      used.insert(row.marks.begin(), row.marks.end());
    }
    text_ += fmt::format("{:{}}{}\n", "", kStep, legend(used));
  }

  void add(const HeatMap& map) {
    if (map.panels.empty()) return;
    if (indent_ == 0) add(SectionEnd{});
    text_ += palette_.wrap(printable(map.title) + ":", indent_) + heat_map_lines(map, kStep, palette_);
    text_ += palette_.wrap(printable(map.legend), kStep);
  }

  static void add(const Chart& /*only_for_a_page*/) {}

  Palette palette_;
  bool is_verbose_;
  size_t indent_ = 0;
  std::string text_;
};

}  // namespace

std::string write_text(const Document& document, const TextOptions& options) {
  return TextWriter(options).write(document);
}

}  // namespace vramwalk
