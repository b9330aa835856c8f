// A report as a list of blocks. Runs, comparisons and fleets decide what to say by building one, and the writers of
// text and of HTML decide only how it looks. All text here is plain: each writer escapes it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/verdict.h"
#include "report/chart.h"
#include "report/heat_map.h"
#include "report/map.h"

namespace vramwalk {

// The title of what follows, such as a card's name.
struct Heading {
  std::string text;
  std::optional<Verdict> verdict{};
};

// What follows no longer belongs to the last heading.
struct SectionEnd {};

// A paragraph, which may begin with a label such as "Note".
struct Sentence {
  // `verbatim` is for a user's own words. In all others, what stands between backticks is a command.
  enum class Style : std::uint8_t { plain, faint, verbatim };

  std::string text;
  std::string label{};
  Style style = Style::plain;
};

// "What to do", with a line for each step. A report has one.
struct AdviceBlock {
  std::vector<std::string> steps;
};

// A command line to copy, so it is never broken within a word, and in text not at all.
struct CommandLine {
  std::string label;
  std::string text;
};

// Lines that another program wrote.
struct Quote {
  std::string label;
  std::vector<std::string> lines;
};

// One thing that is wrong, with what is known of it.
struct FindingBlock {
  Verdict verdict = Verdict::fail;
  std::string title;
  std::string text;
  std::vector<std::string> remarks{};
};

// How far a rate has moved, and how far it could by chance. Both are shares of the rate.
struct Change {
  double share = 0;
  double noise = 0;
};

// One cell of a table.
struct Cell {
  Cell(std::string words, std::optional<Verdict> colour = std::nullopt) : text(std::move(words)), verdict(colour) {}
  Cell(const char* words) : text(words) {}

  std::string text;
  std::optional<Verdict> verdict;
  std::optional<Change> change;  // which a page draws as a bar
  // Drawn after the text. Each is a share of the full length or height, from 0 to 1.
  std::optional<double> bar;
  std::vector<double> sparkline;
};

using TableRow = std::vector<Cell>;

// A table without rows is left out.
struct Table {
  std::string title;
  TableRow head;  // empty for a list of labels and values
  std::vector<TableRow> rows{};
  std::string legend{};
};

// One row of a grid: a node, with a mark for each of its cards.
struct GridRow {
  std::string name;
  std::vector<Mark> marks;
};

// Many nodes at a glance. Text has it only with --verbose, since the lists beside it name every card that matters.
struct Grid {
  std::vector<GridRow> rows;
};

using Block = std::variant<Heading, SectionEnd, Sentence, AdviceBlock, CommandLine, Quote, FindingBlock, Table, Map,
                           Grid, HeatMap, Chart>;
using Blocks = std::vector<Block>;

// Blocks that few readers need. A page folds them under their title, and text has them only with --verbose.
struct Details {
  std::string title;
  Blocks blocks;
};

// A whole report.
struct Document {
  Verdict verdict = Verdict::incomplete;
  std::string label;     // the first word: the verdict in capitals, or one such as STILL FAILS
  std::string headline;  // the answer, which follows the label
  Blocks blocks{};
  std::vector<Details> details{};
  Blocks closing{};      // the last words, which in a pipe are the last line
  std::string origin{};  // when and how it was made
  std::string way_to_details = "Add --verbose for the details.";
  std::string files{};  // where its files are; a page leaves that out, since it is sent to others
};

inline Sentence note_of(const std::string& clause) { return {clause + ".", "Note"}; }

}  // namespace vramwalk
