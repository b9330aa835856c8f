#include <gmock/gmock.h>

#include "device/backends.h"
#include "judge/run_history.h"
#include "probes/test_plan.h"
#include "store/result_json.h"
#include "worker/session.h"

namespace vramwalk {
namespace {

using ::testing::HasSubstr;

// In this process, so that the sanitizers see the probes too.
class HostSession : public ::testing::Test {
 protected:
  // One bit of real memory is flipped behind the kernels' back, before the first check-and-rewrite that is not a
  // self-check.
  class Tampering final : public Device {
   public:
    Tampering(const DeviceInfo& info, const bool& armed) : host_(open_host(info)), armed_(armed) {}
    [[nodiscard]] const DeviceInfo& info() const override { return host_->info(); }
    [[nodiscard]] std::string image() const override { return host_->image(); }
    u64 free_bytes() override { return host_->free_bytes(); }
    Buffer allocate(u64 bytes) override { return host_->allocate(bytes); }
    PinnedMemory allocate_pinned(u64 bytes) override { return host_->allocate_pinned(bytes); }
    void write(Place to, std::span<const std::byte> bytes) override { host_->write(to, bytes); }
    void read(Place from, std::span<std::byte> bytes) override { host_->read(from, bytes); }

    Completion submit(std::span<const Command> commands) override {
      // The first command of a batch clears its totals.
      const auto* const walk = commands.size() > 1 ? std::get_if<Walk>(&commands[1]) : nullptr;
      if (armed_ && walk != nullptr && walk->action == kernels::Action::rewrite && !std::exchange(done_, true)) {
        const Place place{walk->data.handle, walk->data.offset + 37};
        std::array<std::byte, 1> byte{};
        read(place, byte);
        byte[0] ^= std::byte{4};
        write(place, byte);
      }
      return host_->submit(commands);
    }

   private:
    std::unique_ptr<Device> host_;
    const bool& armed_;
    bool done_ = false;
  };

  static Result run(bool tamper) {
    Job job{.device = describe_host()};
    job.device.cache_bytes = 64 * kKiB;
    job.options.size = Size{.bytes = 600 * kKiB};
    const Suite suite =
        parse_suite({"all", R"(test = [{probe='march'}, {probe='speed-map'}, {probe='rates'}, {probe='sizes'},
        {probe='pattern', data='walking', steps=2}, {probe='access', width=1, stride='7B'}, {probe='access', order='random'},
        {probe='copy'}, {probe='copy', by='engine'}, {probe='atomics'}, {probe='chase'}, {probe='transfer'},
        {probe='retention', wait='1ms'}, {probe='working-set'}, {probe='allocation'}, {probe='allocation', style='grow'},
        {probe='allocation', style='fragment'}, {probe='allocation', style='churn'}, {probe='allocation', style='contexts'},
        {probe='allocation', style='exhaust'}])"});
    RunHistory history;
    TrialPlanned trial{job, "host"};
    for (const PlannedTest& test : plan_tests(suite)) trial.tests.push_back(test.name);
    history.add({0, "", RunStarted{}});
    history.add({0, "host", trial});
    history.add({0, "host", TrialStarted{}});
    bool armed = false;
    Tampering device(job.device, armed);
    ProgressEmitter emitter(
        [&](const Event& event) {
          armed = armed || (tamper && std::holds_alternative<TestFinished>(event));
          history.add({0, "host", event});
        },
        [] { return std::nullopt; });
    Random random(0);
    run_tests({device, emitter, random}, plan_tests(suite), job, suite);
    history.add({0, "", RunEnded{}});
    return history.result();
  }
};

TEST_F(HostSession, PassesOnRealMemory) {
  const Result result = run(false);
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_THAT(result_json(result), HasSubstr("\"tested_bytes\": 614400"));
}

TEST_F(HostSession, FindsAFlipInRealMemoryOnce) {
  const Result result = run(true);
  ASSERT_EQ(result.trials.at(0).findings.size(), 1);
  EXPECT_EQ(result.trials[0].findings[0].range, (Range{36, 40}));
  EXPECT_THAT(result.trials[0].findings[0].message, HasSubstr("1 wrong read in bit 10; disturbed"));
}

}  // namespace
}  // namespace vramwalk
