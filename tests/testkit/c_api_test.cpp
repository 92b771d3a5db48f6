// The simulator and the check through testkit.h, and a game that calls its match off.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "mixer/mixer.hpp"
#include "retcon/testkit.h"
#include "retcon/testkit/simulator.hpp"

namespace retcon::c_api_test {
namespace {

using testing::HasSubstr;

// Lends out matches that it owns, as a binding does.
struct Lender {
  Lender() { options.ticks = 120; }

  retcon_status lend(Result<Match> made, retcon_match** match) {
    *match = made.value().handle();
    lent.emplace(*match, std::move(*made));
    return RETCON_OK;
  }

  [[nodiscard]] Game<mixer::Buttons> game() const {
    return mixer::game(faults).sample([](int player, Tick tick) {
      return mixer::Buttons{static_cast<std::uint16_t>(tick / 5 + player)};
    });
  }

  retcon_options options = detail::describe(Options());
  mixer::Faults faults;
  int frames_left = INT32_MAX;
  std::map<retcon_match*, Match> lent;
  retcon_subject subject{
      .struct_size = sizeof subject,
      .context = this,
      .create =
          [](void* self, const retcon_options* seated, retcon_match** match, retcon_error*) {
            auto& lender = *static_cast<Lender*>(self);
            return lender.lend(Match::create(lender.game(), detail::typed(*seated)), match);
          },
      .play =
          [](void* self, const void* data, size_t size, const retcon_playback_options* raw,
             retcon_match** match, retcon_error*) {
            auto& lender = *static_cast<Lender*>(self);
            const auto* bytes = static_cast<const std::byte*>(data);
            return lender.lend(
                Match::play(lender.game(), Recording::open({bytes, bytes + size}).value(),
                            {{},
                             0,
                             raw->min_rollback_ticks,
                             raw->max_rollback_ticks,
                             raw->rollback_every_ticks}),
                match);
          },
      .release = [](void* self,
                    retcon_match* match) { static_cast<Lender*>(self)->lent.erase(match); },
      .after_update = [](void* self,
                         retcon_match*) { return --static_cast<Lender*>(self)->frames_left > 0; }};
};

class CTestkit : public testing::Test, protected Lender {
 protected:
  CTestkit() { options.record_notes = nullptr; }
  ~CTestkit() override {
    retcon_simulator_destroy(simulator_);
    EXPECT_TRUE(lent.empty());
  }

  retcon_status create() {
    return retcon_simulator_create(&scenario_, &subject, &simulator_, &error_);
  }

  retcon_scenario scenario_{
      .struct_size = sizeof scenario_, .options = &options, .link = {80, 5, 0.05}};
  retcon_simulator* simulator_ = nullptr;
  retcon_error error_{};
};

TEST_F(CTestkit, PlaysAScenarioAndTellsHowItWent) {
  const retcon_incident kill{sizeof kill, 1500, RETCON_INCIDENT_KILL, 1};
  scenario_.incidents = &kill;
  scenario_.incident_count = 1;
  scenario_.record = true;
  ASSERT_EQ(create(), RETCON_OK) << error_.message;
  bool running = false;
  ASSERT_EQ(retcon_simulator_run_until(simulator_, 1000, &running, &error_), RETCON_OK);
  EXPECT_TRUE(running);
  EXPECT_EQ(retcon_simulator_verdict(simulator_, &error_), RETCON_CHECK_FAILED);
  ASSERT_EQ(retcon_simulator_run(simulator_, &error_), RETCON_OK);
  EXPECT_EQ(retcon_simulator_verdict(simulator_, &error_), RETCON_OK) << error_.message;

  retcon_machine_report report{sizeof report};
  ASSERT_TRUE(retcon_simulator_report(simulator_, 1, &report));
  EXPECT_EQ(report.ending, RETCON_ENDING_KILLED);
  EXPECT_FALSE(retcon_simulator_report(simulator_, 2, &report));
  std::set<std::string> messages;
  for (uint32_t i = 0;
       const retcon_event* event = retcon_simulator_event(simulator_, 0, i, nullptr); ++i)
    messages.insert(event->message);
  EXPECT_THAT(messages, testing::Contains(HasSubstr("player 1 is gone")));
  EXPECT_GT(retcon_simulator_recorded(simulator_, 0).size, 0);
}

TEST_F(CTestkit, AnIncidentOfNoKindIsRefused) {
  const retcon_incident odd{sizeof odd, 0, 77};
  scenario_.incidents = &odd;
  scenario_.incident_count = 1;
  EXPECT_EQ(create(), RETCON_INVALID_ARGUMENT);
  EXPECT_THAT(error_.message, HasSubstr("incidents[0].kind"));
}

TEST_F(CTestkit, ACallbackStopsARunOrACheck) {
  frames_left = 30;
  ASSERT_EQ(create(), RETCON_OK);
  EXPECT_EQ(retcon_simulator_run(simulator_, &error_), RETCON_STOPPED);
  EXPECT_EQ(frames_left, 0);
  EXPECT_LT(retcon_simulator_now_ms(simulator_), 300);
  frames_left = INT32_MAX;
  ASSERT_EQ(retcon_check(&subject, &options, nullptr, &error_), RETCON_OK);
  // While it records, and in its last playback.
  for (const int frames : {30, INT32_MAX - frames_left}) {
    frames_left = frames;
    EXPECT_EQ(retcon_check(&subject, &options, nullptr, &error_), RETCON_STOPPED) << frames;
  }
}

TEST_F(CTestkit, TheCheckNamesStateThatIsNotSaved) {
  retcon_difference difference{sizeof difference};
  EXPECT_EQ(retcon_check(&subject, &options, &difference, &error_), RETCON_OK) << error_.message;
  faults.leak_at_tick = 50;
  EXPECT_EQ(retcon_check(&subject, &options, &difference, &error_), RETCON_CHECK_FAILED);
  EXPECT_EQ(difference.tick, 50);
  EXPECT_STREQ(difference.field, "state");
}

TEST(CallingOff, NothingOfTheTickIsKeptOrSentAndTheOthersHearAtOnce) {
  for (const Mode mode : {Mode::peers, Mode::server}) {
    const MachineId failing = mode == Mode::server ? server : 1;
    Match* own = nullptr;
    std::map<MachineId, Tick> last_ticks;
    const testkit::Scenario scenario{.options = {.mode = mode, .ticks = 200},
                                     .link = {.rtt_ms = 60}};
    auto simulator = testkit::Simulator::create(scenario, [&](const Options& options) {
      return Match::create(
          mixer::game({}, mode).step([&, id = options.machine](World&, Step<mixer::Buttons>& step) {
            last_ticks[id] = step.tick();
            if (id == failing && step.tick() == 40) own->fail("it threw");
          }),
          options);
    });
    own = simulator->match(failing);
    simulator->run();
    EXPECT_EQ(own->phase(), Phase::failed);
    EXPECT_EQ(simulator->events(failing).back().message, "it threw");
    EXPECT_EQ(last_ticks[failing], 40);
    EXPECT_LT(own->stats().confirmed_tick, 40);
    EXPECT_EQ(simulator->match(0)->phase(),
              mode == Mode::server ? Phase::dropped : Phase::finished);
    EXPECT_LT(simulator->now_ms(), 4500);
  }
}

}  // namespace
}  // namespace retcon::c_api_test
