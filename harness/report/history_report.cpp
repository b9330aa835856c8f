#include "report/history_report.h"

#include <numeric>
#include <ranges>
#include <span>

#include "base/statistics.h"
#include "base/text.h"

namespace vramwalk {
namespace {

// The most that a report shows. The JSON has the rest.
constexpr size_t kMostListedCards = 64;
constexpr size_t kMostDetailedCards = 16;

// At most `count` points, each the median of neighbouring values, at the number of their run.
std::vector<Point> thinned(const std::vector<double>& values, size_t count) {
  count = std::min(count, values.size());
  std::vector<Point> points;
  for (size_t index = 0; index < count; ++index) {
    const size_t begin = values.size() * index / count;
    const size_t end = values.size() * (index + 1) / count;
    const auto part = std::span(values).subspan(begin, end - begin);
    points.push_back({ratio(begin + end + 1, 2), median({part.begin(), part.end()})});
  }
  // The latest run is the one that a gate is about.
  points.back() = {static_cast<double>(values.size()), values.back()};
  return points;
}

// Its full height is a fifth of the figure at least, so that a steady one looks flat.
Cell sparkline_of(const Figure& figure) {
  constexpr size_t kWidth = 20;
  // The middle of one of the eight heights that text has, so that a little noise does not cross to the next.
  constexpr double kLevel = 4.0 / 7;
  const std::vector<double> values = transformed(thinned(figure.values, kWidth), &Point::y);
  const auto [low, high] = std::ranges::minmax(values);
  const double height = std::max({high - low, figure.unit.empty() ? 0 : std::abs(high) / 5, 1e-9});
  Cell cell("");
  cell.sparkline = transformed(values, [&, middle = std::midpoint(low, high)](double value) {
    return std::clamp((height > high - low ? kLevel : 0.5) + ((value - middle) / height), 0.0, 1.0);
  });
  return cell;
}

std::string name_of_figure(const Figure& figure) {
  if (figure.suite.empty()) return figure.name;
  return fmt::format("{}{}: {}", figure.suite, figure.conditions.empty() ? "" : " (" + figure.conditions + ")",
                     figure.name);
}

Table figure_table(const std::vector<Figure>& figures) {
  Table table{"", {"Figure", "Oldest to newest", "Was", "Now", ""}};
  for (const Figure& figure : figures) {
    table.rows.push_back({name_of_figure(figure), sparkline_of(figure),
                          figure.formatted(figure.has_changed ? figure.best : figure.values.front()),
                          figure.formatted(figure.has_changed ? figure.now : figure.values.back()),
                          figure.is_worse ? Cell("WORSE", Verdict::fail) : Cell("")});
  }
  return table;
}

Chart chart_of(const Figure& figure) {
  constexpr size_t kMostPoints = 150;
  constexpr size_t kMostDots = 40;
  Chart chart{.title = capitalized(name_of_figure(figure)),
              .x_label = fmt::format("Runs, from {} to {}", format_minute(figure.times.front()),
                                     format_minute(figure.times.back())),
              .y_label = figure.unit.empty() ? "Count" : figure.unit,
              .series = {{"", thinned(figure.values, kMostPoints)}},
              .y_from_zero = figure.unit.empty(),
              .has_dots = figure.values.size() <= kMostDots};
  for (const size_t step : figure.steps) {
    const auto x = static_cast<double>(step);
    chart.bands.push_back({x, x + 1, "step"});
  }
  return chart;
}

// The figure that stands for a card in the list: the first that is worse, or else its longest rate of the memory.
const Figure* main_figure_of(const CardHistory& card) {
  const auto main = std::ranges::max_element(card.figures, {}, [](const Figure& figure) {
    return std::tuple(figure.is_worse, figure.unit == kGbps, figure.values.size(),
                      figure.name == kMemoryRate || figure.name == "read" || figure.name.starts_with("read/"));
  });
  return main == card.figures.end() ? nullptr : &*main;
}

Table card_table(const History& history) {
  Table table{"", {"Card", "Runs", "Figure", "Oldest to newest", "Now", ""}};
  constexpr i64 kDay = 86'400;
  const i64 latest =
      std::ranges::max(transformed(history.cards, [](const CardHistory& card) { return card.latest.time; }));
  const bool has_models = std::ranges::any_of(
      history.cards, [&](const CardHistory& card) { return card.latest.name != history.cards.front().latest.name; });
  for (const CardHistory& card : history.cards | std::views::take(kMostListedCards)) {
    const CardRecord& record = card.latest;
    const Figure* const figure = main_figure_of(card);
    Cell state(record.time + kDay < latest ? "last seen " + format_minute(record.time).substr(0, 10) : "");
    if (card.is_replaced) state = "replaced";
    if (card.is_worse()) state = {"WORSE", Verdict::fail};
    const std::string place = (history.has_several_hosts ? record.host + " " : "") + record.address();
    table.rows.push_back({has_models ? title_of(card, history) : place, with_separators(card.runs),
                          figure != nullptr ? figure->name : "", figure != nullptr ? sparkline_of(*figure) : Cell(""),
                          figure != nullptr ? figure->formatted(figure->values.back()) : "", state});
  }
  if (history.cards.size() > kMostListedCards)
    table.legend = fmt::format("And {} more, with --json.", history.cards.size() - kMostListedCards);
  return table;
}

std::string describe_span(const CardHistory& card) {
  const CardRecord& record = card.latest;
  const std::string first = card.runs == 1 ? "" : " since " + format_minute(card.first_time);
  return fmt::format("{}{}. The latest, of {} on {}, gave {}.{}{}", counted(card.runs, "run"), first, record.suite,
                     format_minute(record.time), name_of(record.verdict),
                     record.serial.empty() ? "" : " Its serial number is " + record.serial + ".",
                     card.is_replaced ? " Another card has since taken its slot." : "");
}

void add_card(const CardHistory& card, const History& history, bool leads, Document& document) {
  constexpr size_t kMostChanges = 4;
  constexpr size_t kMostFigures = 6;
  constexpr size_t kMostCharts = 12;
  std::vector<Figure> figures = card.figures;
  const Figure* const main = main_figure_of(card);
  if (main != nullptr)
    std::ranges::rotate(figures.begin(), figures.begin() + (main - card.figures.data()),
                        figures.begin() + (main - card.figures.data()) + 1);
  std::ranges::stable_sort(figures, std::greater(),
                           [](const Figure& each) { return std::pair(each.is_worse, each.has_changed); });
  const auto shown = static_cast<std::ptrdiff_t>(leads ? std::min(figures.size(), kMostFigures) : 0);

  Blocks leading{Heading{title_of(card, history)}};
  Details details{"Details of " + title_of(card, history), {}};
  (leads ? leading : details.blocks).emplace_back(Sentence{describe_span(card)});
  for (size_t index = 0; index < card.changes.size(); ++index) {
    const CardChange& change = card.changes[index];
    (leads && index < kMostChanges ? leading : details.blocks)
        .emplace_back(FindingBlock{change.is_worse ? Verdict::fail : Verdict::pass, change.is_worse ? "Worse" : "Also",
                                   change.text + "."});
  }
  if (leads && card.changes.size() > kMostChanges)
    leading.emplace_back(
        Sentence{fmt::format("The details have {}.", counted(card.changes.size() - kMostChanges, "more change")), "",
                 Sentence::Style::faint});
  leading.emplace_back(figure_table({figures.begin(), figures.begin() + shown}));
  details.blocks.emplace_back(figure_table({figures.begin() + shown, figures.end()}));
  for (size_t index = 0; index < std::min(figures.size(), kMostCharts); ++index) {
    const bool is_news = index == 0 || (index < kMostChanges && figures[index].has_changed);
    if (figures[index].values.size() > 1)
      (leads && is_news ? leading : details.blocks).emplace_back(chart_of(figures[index]));
  }
  if (leads) extend(document.blocks, leading);
  if (details.blocks.size() > 1 || std::cmp_less(shown, figures.size())) document.details.push_back(std::move(details));
}

std::string advice_on_history(const History& history) {
  if (history.verdict == Verdict::pass) return "Nothing.";
  const auto worse = std::ranges::count_if(history.cards, &CardHistory::is_worse);
  if (worse == 0) {
    return history.problems.empty()
               ? "Make some with `vramwalk check` or `vramwalk run`, as the same user; or name the folders of runs."
               : "Remove that cause, and run it again.";
  }
  if (worse > 1)
    return "Undo any change that came with a step, check the cooling, and test each of them with `vramwalk run "
           "standard`. To accept a new level, leave out the older runs with --since.";
  const CardHistory& card = history.cards.front();
  const ChangeKind kind = card.changes.front().kind;
  const std::string command = fmt::format("`vramwalk run standard --device {}`", card.latest.address());
  if (kind == ChangeKind::counter || kind == ChangeKind::finding)
    return fmt::format("Take the card out of service, and test it with {}.", command);
  return fmt::format(
      "Undo any change of set-up that came with it, check the card's cooling, and test it with {}. To accept the new "
      "level, leave out the older runs with --since.",
      command);
}

}  // namespace

Document report_on(const History& history) {
  constexpr size_t kMostLeadingCards = 3;
  constexpr size_t kMostProblems = 20;
  Document document{history.verdict,
                    upper_case(name_of(history.verdict)),
                    history.summary,
                    {AdviceBlock{{advice_on_history(history)}}}};
  if (history.cards.size() > 1) document.blocks.emplace_back(card_table(history));
  size_t leading = 0;
  for (const CardHistory& card : history.cards | std::views::take(kMostDetailedCards)) {
    const bool has_news = history.cards.size() == 1 || (!card.changes.empty() && !card.is_replaced);
    add_card(card, history, has_news && ++leading <= kMostLeadingCards, document);
  }
  document.blocks.emplace_back(SectionEnd{});
  for (const std::string& problem : history.problems | std::views::take(kMostProblems)) {
    if (problem + "." != history.summary)
      document.blocks.emplace_back(FindingBlock{Verdict::incomplete, "Incomplete", problem + "."});
  }
  for (const std::string& note : history.notes) document.blocks.emplace_back(note_of(note));
  document.origin = fmt::format("The records are from {}. Times are in UTC.", history.source);
  return document;
}

}  // namespace vramwalk
