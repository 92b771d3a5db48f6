// What the program tells the player as a match goes well or badly.
#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "duel/app/chronicle.hpp"
#include "duel/app/connection.hpp"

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

  Launch launch = {.bot = true, .headless = true};
  Seat seat{launch};
  std::unique_ptr<Connection> connection = connect_to_simulated_bot(launch, seat).value();
  Chronicle chronicle{*connection, 0};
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
  const_cast<Round&>(*connection->match().view().first<Round>()).number = 9;
  run_frames(240);
  EXPECT_EQ(title(), "DESYNC");
  connection->match().leave();
  run_frames(60);
  EXPECT_FALSE(chronicle.went_well());
}

TEST_F(DuelNotices, APersonWhoPressesAKeyTakesOverFromTheBot) {
  ASSERT_TRUE(seat.press(connection->match(), {}));
  EXPECT_TRUE(seat.has_bot());
  ASSERT_TRUE(seat.press(connection->match(), {.crouch = true}));
  run_frames(intro_ticks + 60);
  EXPECT_EQ(fighter_of(connection->match().view(), 0).action, Action::crouch);
}

}  // namespace
}  // namespace duel
