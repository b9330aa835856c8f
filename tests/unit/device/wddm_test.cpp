// The budget, the commit limit and the telemetry of Windows, over stand-ins for its interfaces.
#include "device/wddm.h"

#include <gmock/gmock.h>

#include <thread>

#include "driver_messages/lookup.h"
#include "scheduler/reset_pacer.h"
#include "telemetry/driver_log.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct SimulatedWindows {
  std::optional<os::VideoMemory> memory = os::VideoMemory{7 * kGiB, 300 * kMiB, 10 * kMiB};
  os::AdapterPerformance performance;
  std::optional<u64> resident_bytes;
  u64 commit_bytes = kTiB;
  std::vector<os::SystemEvent> events{{41, "Display", 4101, "nvlddmkm"}};
};

class SimulatedAdapter final : public os::Adapter {
 public:
  explicit SimulatedAdapter(const SimulatedWindows& windows) : windows_(windows) {}
  [[nodiscard]] std::string pci() const override { return ""; }
  [[nodiscard]] std::string driver_version() const override { return ""; }
  [[nodiscard]] std::string vbios() const override { return ""; }
  [[nodiscard]] std::optional<os::VideoMemory> video_memory() const override { return windows_.memory; }
  [[nodiscard]] os::AdapterPerformance performance() const override { return windows_.performance; }
  [[nodiscard]] std::optional<u64> resident_bytes() const override { return windows_.resident_bytes; }
  [[nodiscard]] std::vector<double> engine_seconds() const override { return {}; }

 private:
  const SimulatedWindows& windows_;
};

class SimulatedEventLog final : public os::EventLog {
 public:
  explicit SimulatedEventLog(const SimulatedWindows& windows) : events_(windows.events) {}
  [[nodiscard]] std::optional<u64> next_number() const override {
    return events_.empty() ? std::nullopt : std::optional(events_.back().number + 1);
  }
  [[nodiscard]] std::vector<os::SystemEvent> events_from(u64 number) const override {
    return filtered(events_, [&](const os::SystemEvent& event) { return event.number >= number; });
  }

 private:
  const std::vector<os::SystemEvent>& events_;
};

// Like a driver under WDDM, it never refuses.
class GenerousDevice final : public Device {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::string image() const override { return ""; }
  u64 free_bytes() override { return 8 * kGiB; }
  Buffer allocate(u64 /*bytes*/) override {
    return {1, [] {}};
  }
  PinnedMemory allocate_pinned(u64 /*bytes*/) override {
    return {&pinned_, [](std::byte*) {}};
  }
  void write(Place /*to*/, std::span<const std::byte> /*bytes*/) override {}
  void read(Place /*from*/, std::span<std::byte> /*bytes*/) override {}
  Completion submit(std::span<const Command> /*commands*/) override { return {}; }

 private:
  DeviceInfo info_{.backend = "cuda", .memory_bytes = 8 * kGiB};
  std::byte pinned_{};
};

class Wddm : public ::testing::Test {
 protected:
  Wddm() { device->free_bytes(); }

  void set_memory(u64 budget, u64 on_card, u64 on_host) {
    windows.memory = {budget, (300 * kMiB) + on_card, (10 * kMiB) + on_host};
  }
  Paging paging() { return device->paging().value_or(Paging{}); }
  std::unique_ptr<DriverLog> follow(const char* vendor, std::optional<u64> position = std::nullopt) const {
    return follow_event_log(std::make_unique<SimulatedEventLog>(windows),
                            {.backend = "", .pci = "0000:2b:00.0", .vendor = vendor}, position);
  }

  SimulatedWindows windows;
  std::unique_ptr<Device> device =
      within_wddm_limits(std::make_unique<GenerousDevice>(), std::make_unique<SimulatedAdapter>(windows),
                         [this](u64 bytes) { return bytes <= windows.commit_bytes; });
};

TEST_F(Wddm, NothingIsGrantedBeyondTheBudget) {
  EXPECT_EQ(device->free_bytes(), (7 * kGiB) - (300 * kMiB));
  Buffer most = device->allocate(6 * kGiB);
  EXPECT_TRUE(most);
  EXPECT_FALSE(device->allocate(kGiB));
  EXPECT_FALSE(paging().lacks_commit);
  most = {};
  EXPECT_TRUE(device->allocate(kGiB));
}

TEST_F(Wddm, WhatTheDesktopHoldsIsNotFree) {
  windows.resident_bytes = 2 * kGiB;
  EXPECT_EQ(device->free_bytes(), 6 * kGiB);
  windows.resident_bytes = 400 * kMiB;
  EXPECT_EQ(device->free_bytes(), (7 * kGiB) - (300 * kMiB)) << "the budget already leaves that much";
}

TEST_F(Wddm, AGibibyteOfCommitStaysFree) {
  windows.commit_bytes = 2 * kGiB;
  EXPECT_TRUE(device->allocate(kGiB));
  EXPECT_FALSE(device->allocate(kGiB + kMiB));
  EXPECT_TRUE(paging().lacks_commit);
}

TEST_F(Wddm, ABudgetThatFellCountsEvenAfterItHasRisen) {
  const Buffer arena = device->allocate(6 * kGiB);
  set_memory((4 * kGiB) + (300 * kMiB), 6 * kGiB, 0);
  EXPECT_EQ(paging().spilled_bytes, 2 * kGiB);
  set_memory(7 * kGiB, 6 * kGiB, 0);
  EXPECT_EQ(paging().spilled_bytes, 2 * kGiB);
}

TEST_F(Wddm, MemoryHasMovedOnlyWhereTheCardLostItAndTheHostGainedIt) {
  const Buffer arena = device->allocate(6 * kGiB);
  set_memory(7 * kGiB, 0, 0);  // not touched yet
  EXPECT_EQ(paging().spilled_bytes, 0);
  set_memory(7 * kGiB, 12 * kGiB, kGiB);  // a freed buffer is still counted, and the driver stages copies
  EXPECT_EQ(paging().spilled_bytes, 0);
  {
    const PinnedMemory pinned = device->allocate_pinned(kGiB);
    set_memory(7 * kGiB, 0, kGiB);
    EXPECT_EQ(paging().spilled_bytes, 0);
  }
  set_memory(7 * kGiB, 5 * kGiB, kGiB);
  EXPECT_EQ(paging().spilled_bytes, kGiB);
}

TEST_F(Wddm, WhatLeftTheCardDuringAWaitCountsThoughTheNextLaunchBringsItBack) {
  const Buffer arena = device->allocate(6 * kGiB);
  set_memory(7 * kGiB, 6 * kGiB, 0);
  EXPECT_EQ(paging().spilled_bytes, 0);
  set_memory(7 * kGiB, 0, 0);
  std::this_thread::sleep_for(std::chrono::milliseconds(80));
  device->submit({});
  set_memory(7 * kGiB, 6 * kGiB, 0);
  EXPECT_GT(paging().spilled_bytes, 5 * kGiB);
}

TEST_F(Wddm, ABudgetThatIsMissingOrZeroIsUnknown) {
  for (const auto& memory : {std::optional<os::VideoMemory>(), std::optional(os::VideoMemory{})}) {
    windows.memory = memory;
    EXPECT_EQ(device->free_bytes(), 8 * kGiB);
    EXPECT_TRUE(device->allocate(8 * kGiB));
    EXPECT_FALSE(paging().has_budget);
  }
}

TEST_F(Wddm, AReadingOfZeroIsUnknownAndThrottlingIsNoShutdown) {
  const auto source = watch_adapter(std::make_unique<SimulatedAdapter>(windows));
  EXPECT_EQ(source->sensors().core_celsius, std::nullopt);
  EXPECT_EQ(source->limits().core_celsius, std::nullopt);
  windows.performance = {.celsius = 71.5, .throttling_celsius = 83, .damage_celsius = 83};
  EXPECT_EQ(source->sensors().core_celsius, 71.5);
  EXPECT_EQ(source->limits().core_celsius, std::nullopt);
  windows.performance.damage_celsius = 98;
  EXPECT_EQ(source->limits().core_celsius, 98);
}

TEST_F(Wddm, OnlyNewEventsOfTheCardsOwnDriverAreTold) {
  const auto nvidia = follow("NVIDIA");
  const auto amd = follow("AMD");
  extend(windows.events, {{42, "disk", 7, "bad block"},
                          {43, "nvlddmkm", 153, R"(\Device\Video3 Error occurred on GPUID: 100)"},
                          {44, "nvlddmkm", 153, R"(\Device\Video4 Resetting TDR occurred on GPUID:2b00)"},
                          {45, "Display", 4101, "amduw23g-198974-eda2a421"},
                          {46, "nvlddmkm", 14, "An uncorrectable double bit error (DBE) has been detected"}});
  const auto judged = [](DriverLog& log) {
    return transformed(log.new_lines(), [](const std::string& line) {
      const DriverReported report = report_for_line(line, Platform::windows).value_or(DriverReported{});
      return name_of(report.cause) + " " + name_of(report.verdict);
    });
  };
  EXPECT_THAT(judged(*nvidia), ElementsAre("watchdog pass", "driver pass"));
  EXPECT_THAT(judged(*amd), ElementsAre("watchdog pass"));
  EXPECT_THAT(nvidia->new_lines(), IsEmpty());
  EXPECT_EQ(nvidia->position(), 47);
  EXPECT_EQ(follow("NVIDIA", 45)->new_lines().size(), 1);

  windows.events.clear();
  EXPECT_EQ(follow("NVIDIA")->position(), std::nullopt);
}

// Each card faults a while after every start, for ten minutes.
TEST(ResetPacer, KeepsRestartsToThreeFaultsAMinuteOverAllCards) {
  for (const auto& delays : {std::vector{1}, {1, 1}, {2, 59}, {1, 7, 30}}) {
    ResetPacer pacer;
    std::vector<int> due(delays.size(), -1);
    std::vector<int> faults;
    for (int now = 0; now < 600; ++now) {
      for (size_t card = 0; card < delays.size(); ++card) {
        if (due[card] == now) {
          pacer.add(card, DeviceFailed{}, now);
          pacer.add(card, WorkerEnded{Ending::killed, "", ""}, now);
          faults.push_back(now);
        }
        if (due[card] > now || !pacer.may_start(card, now)) continue;
        pacer.start(card);
        due[card] = now + delays[card];
      }
    }
    EXPECT_GE(faults.size(), 15);
    // A card's first fault cannot be foreseen.
    for (size_t i = 5; i < faults.size(); ++i) EXPECT_GE(faults[i] - faults[i - (faults[i] < 120 ? 5 : 3)], 60);
  }
}

TEST(ResetPacer, NeverHoldsUpAHealthyCard) {
  ResetPacer pacer;
  for (int fault = 0; fault < 3; ++fault) {
    for (const size_t card : {0U, 1U}) pacer.start(card);
    pacer.add(0, WorkerEnded{Ending::aborted, "", ""}, 1);
    pacer.add(1, WorkerEnded{}, 1);
  }
  EXPECT_FALSE(pacer.may_start(0, 2));
  EXPECT_TRUE(pacer.may_start(1, 2));
}

}  // namespace
}  // namespace vramwalk
