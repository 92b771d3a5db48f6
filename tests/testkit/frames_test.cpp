#include "frames.hpp"

#include <gtest/gtest.h>

namespace retcon::testkit {
namespace {

TEST(Frames, AFastClockBringsFramesSoonerAndDoesNotKnowIt) {
  Frames frames({.clock_rate = 1.25, .start_ms = 80, .frame_rate = 60});
  EXPECT_EQ(frames.next_us(), 80'000);
  for (int i = 0; i < 600; ++i) frames.advance();
  EXPECT_EQ(frames.next_us(), 8'080'000);
  EXPECT_EQ(frames.next_clock_us(), 10'000'000);
}

TEST(Frames, SkippingLandsOnTheFirstFrameThatIsNotEarlier) {
  Frames frames({.frame_rate = 60});
  frames.skip_to(1'000'000);
  EXPECT_EQ(frames.next_us(), 1'000'000);
  frames.skip_to(5);
  EXPECT_EQ(frames.next_us(), 1'000'000);
  frames.skip_to(86'400'000'001);
  EXPECT_EQ(frames.next_us(), 86'400'016'666);
}

TEST(Frames, CatchingUpKeepsTheLastOverdueFrame) {
  Frames frames({.frame_rate = 100});
  frames.catch_up(9'000);
  EXPECT_EQ(frames.next_us(), 0);
  frames.catch_up(57'000);
  EXPECT_EQ(frames.next_us(), 50'000);
}

}  // namespace
}  // namespace retcon::testkit
