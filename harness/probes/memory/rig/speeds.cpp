#include "probes/memory/rig/speeds.h"

#include <map>

#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/retiming.h"

namespace vramwalk {
namespace {

// Two, in different orders: one that straddles a change of clock could hide a slow bin.
constexpr int kSurveys = 2;
constexpr int kMostRetimings = 40;
constexpr size_t kReferences = 5;
constexpr size_t kBinsOutsideRange = 8;

class SpeedMap {
 public:
  SpeedMap(MemoryContext& context, Range range, const Pattern& pattern)
      : context_(context), range_(range), pattern_(pattern) {}

  std::vector<SpeedBin> run() {
    fill();
    add_bins_outside_range();
    warm_up();
    for (int round = 0; round < kSurveys; ++round) survey();
    if (std::ranges::none_of(bins_, [](const Bin& bin) { return bin.best_gbps > 0; })) {
      context_.emitter().report_problem("the device's timer gives no times, so speed was not tested");
    } else if (context_.info().kind == MemoryKind::discrete) {
      retime_suspects();
    }

    std::vector<SpeedBin> measured;
    for (const Bin& bin : bins_) {
      if (bin.checksum) measured.push_back({bin.range, bin.best_gbps, bin.share, bin.slow});
    }
    return measured;
  }

 private:
  struct Bin {
    Range range;
    std::optional<u64> checksum{};  // none outside the tested range
    double best_gbps = 0;
    double share = 1;
    bool suspect = false;
    bool slow = false;
    bool known_wrong = false;
    SuspectTimes retimed{};
  };

  // The first `bytes` of a bin.
  struct Reading {
    Bin* bin = nullptr;
    u64 bytes = 0;
    double seconds = 0;
    u64 checksum = 0;
  };

  static Reading whole(Bin& bin) { return {&bin, bin.range.size()}; }

  void fill() {
    context_.emitter().begin_step("fill");
    const auto steps =
        transformed(bins_of(context_, range_), [&](Range bin) { return Step{Action::fill_and_sum, bin, pattern_}; });
    context_.launcher().run(
        steps, [&](const Step& step, const Outcome& outcome) { bins_.push_back({step.range, outcome.checksum}); });
  }

  // Without them, a --range that is slow throughout would look even.
  void add_bins_outside_range() {
    std::vector<Range> outside = bins_of(context_, {0, context_.arena().size()});
    std::erase_if(outside, [&](Range bin) { return bin.overlaps(range_); });
    const size_t count = std::min(outside.size(), kBinsOutsideRange);
    for (size_t i = 0; i < count; ++i) bins_.push_back({outside[i * outside.size() / count]});
    for (const Bin& bin : bins_) full_bytes_ = std::max(full_bytes_, bin.range.size());
  }

  void measure(std::vector<Reading>& readings) {
    const auto steps = transformed(readings, [](const Reading& reading) {
      return Step{Action::checksum, {reading.bin->range.begin, reading.bin->range.begin + reading.bytes}};
    });
    auto next = readings.begin();
    context_.launcher().run(steps, [&](const Step&, const Outcome& outcome) {
      next->seconds = outcome.seconds;
      next++->checksum = outcome.checksum;
    });
    for (const Reading& reading : readings) {
      Bin& bin = *reading.bin;
      if (reading.bytes != bin.range.size()) continue;
      bin.best_gbps = std::max(bin.best_gbps, gbps_of(reading.bytes, reading.seconds));
      if (bin.checksum && *bin.checksum != reading.checksum && !std::exchange(bin.known_wrong, true))
        locate_errors(context_, bin.range, pattern_);
    }
  }

  // Until the rate has stopped rising: an idle card takes a while to reach its clocks.
  void warm_up() {
    constexpr double kWindowSeconds = 0.01;
    constexpr double kLongestSeconds = 2;
    constexpr double kRise = 1.02;
    context_.emitter().begin_step("warm-up");
    const Stopwatch total;
    double best = 0;
    size_t next = 0;
    for (int steady_windows = 0; steady_windows < 2 && total.seconds() < kLongestSeconds;) {
      const double before = best;
      for (const Stopwatch window; window.seconds() < kWindowSeconds;) {
        std::vector<Reading> one{whole(bins_[next++ % bins_.size()])};
        measure(one);
        best = std::max(best, gbps_of(one[0].bytes, one[0].seconds));
      }
      steady_windows = best > before * kRise ? 0 : steady_windows + 1;
    }
  }

  void survey() {
    context_.emitter().begin_step("timing");
    std::vector<Reading> readings(bins_.size());
    std::ranges::transform(bins_, readings.begin(), whole);
    context_.random().shuffle(readings);
    measure(readings);
    for (const Range& stretch : context_.arena().stretches(range_)) count_tested(context_, stretch, pattern_);

    // Good memory is the fastest tenth, so that the map is right even where most of the card is slow.
    std::erase_if(readings, [&](const Reading& reading) { return reading.bytes != full_bytes_; });
    // A late time stamp can leave a short read no time at all.
    for (const Reading& reading : readings) reading.bin->suspect = reading.bin->suspect || !(reading.seconds > 0);
    std::erase_if(readings, [](const Reading& reading) { return !(reading.seconds > 0); });
    if (readings.empty()) return;
    std::ranges::sort(readings, {}, &Reading::seconds);
    const double good_seconds = readings[readings.size() / 10].seconds;
    for (const Reading& reading : readings) {
      reading.bin->share = std::min(reading.bin->share, good_seconds / reading.seconds);
      reading.bin->suspect = reading.bin->suspect || looks_slow(reading.seconds, good_seconds);
    }
  }

  std::vector<Bin*> choose_references() {
    std::vector<Bin*> ranked;
    for (Bin& bin : bins_) {
      if (bin.range.size() == full_bytes_) ranked.push_back(&bin);
    }
    std::ranges::sort(ranked, std::greater{}, [](const Bin* bin) { return std::pair(!bin->suspect, bin->best_gbps); });
    const auto good = static_cast<size_t>(std::ranges::count(ranked, false, &Bin::suspect));
    ranked.resize(std::max<size_t>(good, 1));
    // Ordinary good bins, not the luckiest.
    context_.random().shuffle(ranked);
    ranked.resize(std::min(ranked.size(), kReferences));
    return ranked;
  }

  void retime_suspects() {
    context_.emitter().begin_step("timing again");
    const std::vector<Bin*> references = choose_references();
    std::map<u64, std::vector<Bin*>> suspects_by_size;
    for (Bin& bin : bins_) {
      const bool in_doubt = bin.suspect || bin.range.size() != full_bytes_;
      if (bin.checksum && in_doubt && &bin != references.front()) suspects_by_size[bin.range.size()].push_back(&bin);
    }
    for (auto& [bytes, suspects] : suspects_by_size) {
      ReferenceTimes good;
      for (int round = 0; round < kMostRetimings && !suspects.empty(); ++round)
        retime(suspects, references, bytes, good);
      if (bytes != full_bytes_ || !good.scatter_widely()) continue;
      context_.emitter().emit(
          Note{"This card's times scatter too much to tell a range that is only a little slow from a good one"});
    }
  }

  // Times the suspects in a random order, with good bins before, among and after them. Those that are settled leave.
  void retime(std::vector<Bin*>& suspects, const std::vector<Bin*>& references, u64 bytes, ReferenceTimes& good) {
    const auto reference = [&](size_t i) { return Reading{references[i % references.size()], bytes}; };
    std::vector<Reading> readings = transformed(suspects, [](Bin* bin) { return whole(*bin); });
    for (size_t i = 2; i < kReferences; ++i) readings.push_back(reference(i));
    context_.random().shuffle(readings);
    readings.insert(readings.begin(), reference(0));
    readings.push_back(reference(1));
    measure(readings);

    const auto is_reference = [&](const Reading& reading) { return includes(references, reading.bin); };
    const double standard = good.add_round(transformed(filtered(readings, is_reference), &Reading::seconds));
    for (const Reading& reading : readings) {
      if (is_reference(reading)) continue;
      Bin& bin = *reading.bin;
      bin.retimed.add_round(reading.seconds, standard);
      bin.slow = bin.retimed.is_slow(good);
      bin.share = bin.retimed.share();
    }
    std::erase_if(suspects, [](const Bin* bin) { return bin->slow || bin->retimed.is_cleared(); });
  }

  MemoryContext& context_;
  Range range_;
  Pattern pattern_;
  std::vector<Bin> bins_;
  u64 full_bytes_ = 0;
};

}  // namespace

std::vector<Range> bins_of(const MemoryContext& context, Range range) {
  std::vector<Range> bins;
  for (const Range& stretch : context.arena().stretches(range)) {
    const u64 bytes = std::min(context.launch_sizes().bin_bytes, stretch.size());
    for (u64 at = stretch.begin; at < stretch.end; at += bytes) {
      const u64 begin = std::min(at, stretch.end - bytes);
      bins.push_back({begin, begin + bytes});
    }
  }
  return bins;
}

std::vector<SpeedBin> measure_speeds(MemoryContext& context, Range range, const Pattern& pattern) {
  return SpeedMap(context, range, pattern).run();
}

}  // namespace vramwalk
