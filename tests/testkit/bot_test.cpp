#include "retcon/testkit/bot.hpp"

#include <gtest/gtest.h>

#include <set>

namespace retcon::testkit {
namespace {

TEST(Bot, HoldsEachChoiceForFourToTwentyTicks) {
  const Bot bot(1, 0);
  std::set<retcon_tick> lengths;
  retcon_tick since = 0;
  for (retcon_tick tick = 1; tick < 10000; ++tick) {
    if (bot.at(tick).next() == bot.at(since).next()) continue;
    lengths.insert(tick - since);
    since = tick;
  }
  ASSERT_EQ(lengths.size(), 17);
  EXPECT_EQ(*lengths.begin(), 4);
  EXPECT_EQ(*lengths.rbegin(), 20);
}

TEST(Bot, DependsOnItsSeedAndPlayer) {
  EXPECT_EQ(Bot(1, 0).at(50).next(), Bot(1, 0).at(50).next());
  EXPECT_NE(Bot(1, 0).at(50).next(), Bot(2, 0).at(50).next());
  EXPECT_NE(Bot(1, 0).at(50).next(), Bot(1, 1).at(50).next());
}

}  // namespace
}  // namespace retcon::testkit
