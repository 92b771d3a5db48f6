// What the program tells the player as a match goes well or badly.
#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "duel/app/program.hpp"
#include "window/chronicle.hpp"
#include "window/controls.hpp"

namespace duel {
namespace {

class DuelNotices : public testing::Test {
 protected:
  void run_frames(int frames) {
    for (int i = 0; i < frames; ++i) {
      ASSERT_TRUE(connection->advance());
      chronicle.update();
    }
  }

  [[nodiscard]] std::string title() const {
    return chronicle.notice().value_or(window::Notice{}).title;
  }

  window::Launch launch = {.bot = true, .headless = true};
  Program program{launch, 0};
  std::unique_ptr<window::Connection> connection = connect_in_simulator(launch, program).value();
  window::Chronicle chronicle{*connection, program};
};

TEST_F(DuelNotices, TheWaitForAnOpponentIsShownUntilPlayStarts) {
  EXPECT_EQ(title(), "WAITING FOR AN OPPONENT");
  run_frames(60);
  EXPECT_EQ(title(), "");
}

TEST_F(DuelNotices, ADeadLinkIsShownAsAWaitAndThenAsAnOpponentWhoLeft) {
  run_frames(60);
  ASSERT_TRUE(connection->impair({.loss = 1}));
  run_frames(60);
  EXPECT_EQ(title(), "WAITING FOR YOUR OPPONENT");
  ASSERT_TRUE(connection->impair({}));
  run_frames(60);
  EXPECT_EQ(title(), "");
  ASSERT_TRUE(connection->impair({.loss = 1}));
  run_frames(600);
  EXPECT_EQ(title(), "YOUR OPPONENT LEFT");
}

TEST_F(DuelNotices, ADesyncIsShownAndFailsTheMatch) {
  run_frames(30);
  // Writing to the state outside a step is the kind of bug that causes one.
  const_cast<Round&>(*connection->match().state().first<Round>()).number = 9;
  run_frames(240);
  EXPECT_EQ(title(), "DESYNC");
  connection->match().leave();
  run_frames(60);
  EXPECT_FALSE(chronicle.went_well());
}

TEST_F(DuelNotices, TheBotPlaysOnWhileNothingIsPressed) {
  const Fixed start_x = fighter_of(connection->match().state(), 0).x;
  ASSERT_TRUE(program.press(connection->match(), window::Controls()));
  run_frames(intro_ticks + 30);
  EXPECT_NE(fighter_of(connection->match().state(), 0).x, start_x);
}

TEST_F(DuelNotices, APersonWhoPressesAKeyTakesOverFromTheBot) {
  window::Controls controls;
  controls.handle({.key = {.type = SDL_KEYDOWN, .keysym = {.scancode = SDL_SCANCODE_S}}});
  ASSERT_TRUE(program.press(connection->match(), controls));
  run_frames(intro_ticks + 60);
  EXPECT_EQ(fighter_of(connection->match().state(), 0).action, Action::crouch);
}

TEST_F(DuelNotices, AClickedBurstIsPendingAtOnceAndThenSaysWhyItWasRefused) {
  ASSERT_TRUE(connection->impair({.rtt_ms = 100}));
  run_frames(40);
  retcon::Match& match = connection->match();
  const auto status = [&](double seconds) {
    program.follow(match, {}, seconds);
    return program.button().status(fighter_of(match.state(), 0), seconds);
  };
  window::Controls controls;
  controls.handle({.button = {.type = SDL_MOUSEBUTTONDOWN,
                              .button = SDL_BUTTON_LEFT,
                              .state = SDL_PRESSED,
                              .x = 140,
                              .y = 128}});
  ASSERT_TRUE(program.press(match, controls));
  EXPECT_EQ(status(0), "asking...");
  run_frames(20);
  window::Mixer mixer;
  program.on_answer(match.next_answer().value(), mixer, 1);
  EXPECT_EQ(status(1), "wait for the fight");
  EXPECT_EQ(status(3), "needs 30 power");
}

}  // namespace
}  // namespace duel
