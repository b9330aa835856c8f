// What each card does next, and what its trials come to together, from events alone.
#include <gmock/gmock.h>

#include "scheduler/scheduler.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

class Scheduler : public ::testing::Test {
 protected:
  static TrialPlanned with_peer(int card, int peer) {
    TrialPlanned trial = RecordedRun::trial_on(RecordedRun::card(card));
    trial.job.peers = {RecordedRun::card(peer)};
    return trial;
  }

  static TrialPlanned overridden(const std::string& value) {
    DeviceInfo device = RecordedRun::card(0, "hip");
    device.chip = "gfx1031";
    device.target = target_named_by(value).value_or("");
    TrialPlanned trial = RecordedRun::trial_on(device);
    trial.job.environment = {{kOverrideVariable, value}};
    return trial;
  }

  // What Vulkan's pass or failure says of a failure through CUDA.
  static std::string second_opinion(const Event& through_cuda, const std::vector<Event>& through_vulkan) {
    TrialPlanned first = RecordedRun::trial_on(RecordedRun::card(0));
    first.twin = RecordedRun::card(0, "vulkan");
    first.wants_second_opinion = true;
    RecordedRun both;
    both.run(first, {through_cuda});
    both.run(follow_up_for(both.history, "cuda:0").value_or(TrialPlanned{}), through_vulkan);
    EXPECT_FALSE(follow_up_for(both.history, "cuda:0")) << "one is enough";
    return both.finish().second_opinions.at(0).points_to;
  }

  RecordedRun run;
};

TEST_F(Scheduler, StartsAJobOnlyWhenAllOfItsCardsAreFree) {
  run.plan(with_peer(0, 1));
  run.plan(RecordedRun::trial_on(RecordedRun::card(1)));
  EXPECT_FALSE(next_job(run.history, "cuda:0", {"cuda:1"}));
  EXPECT_TRUE(next_job(run.history, "cuda:0", {"cuda:2"}));
  EXPECT_FALSE(next_job(run.history, "cuda:1", {"cuda:0", "cuda:1"}));
}

TEST_F(Scheduler, GivesNoMoreWorkToACardThatHungEvenAsAPeer) {
  run.run(RecordedRun::trial_on(RecordedRun::card(1)), {DeviceFailed{"error 702", true}});
  run.plan(RecordedRun::trial_on(RecordedRun::card(1)));
  run.plan(with_peer(0, 1));
  run.plan(RecordedRun::trial_on(RecordedRun::card(2)));
  EXPECT_FALSE(next_job(run.history, "cuda:1", {}));
  EXPECT_FALSE(next_job(run.history, "cuda:0", {}));
  EXPECT_TRUE(next_job(run.history, "cuda:2", {}));
}

TEST_F(Scheduler, RepeatsWithoutTheOverrideWhatWentWrongUnderIt) {
  run.run(overridden("10.3.0"));
  EXPECT_FALSE(follow_up_for(run.history, "hip:0"));
  run.run(overridden("9.0.0"), {wrong_bit(3)});
  TrialPlanned control = follow_up_for(run.history, "hip:0").value_or(TrialPlanned{});
  ASSERT_EQ(describe_environment(control.job.environment), "HSA_OVERRIDE_GFX_VERSION=unset");
  control.job.device.target = "gfx1031";
  run.run(control);
  const Result result = run.finish();
  EXPECT_EQ(result.verdict, Verdict::incomplete) << "code for another chip says nothing against the card";
  EXPECT_EQ(result.trials.at(1).findings.at(0).kind, FindingKind::target_mismatch);
  EXPECT_THAT(result.safe_overrides.at(0).values, ::testing::ElementsAre("unset", "10.3.0"));
}

TEST_F(Scheduler, BlamesTheCardForWrongDataUnderAnOverrideOfItsOwnFamily) {
  run.run(overridden("10.3.0"), {wrong_bit(3)});
  EXPECT_EQ(run.finish().verdict, Verdict::fail);
}

TEST_F(Scheduler, AsksVulkanWhetherItIsTheCardOrTheDriver) {
  EXPECT_EQ(second_opinion(wrong_bit(3), {wrong_bit(3)}), "card");
  EXPECT_EQ(second_opinion(wrong_bit(3), {}), "stack");
  EXPECT_EQ(second_opinion(wrong_bit(3, 2, Signature::transient), {}), "unknown");
  EXPECT_EQ(second_opinion(wrong_bit(3), {Problem{"no memory"}}), "unknown");
}

}  // namespace

}  // namespace vramwalk::test
