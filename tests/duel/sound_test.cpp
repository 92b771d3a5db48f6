// Sounds and visuals under the ledger's orders, judged by their samples and figures.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "duel/app/soundtrack.hpp"
#include "window/mixer.hpp"
#include "window/visuals.hpp"

namespace window {
namespace {

using Samples = std::vector<float>;

constexpr std::size_t per_ms = sample_rate_hz / 1000;
constexpr Placement hard_left = {.pan = -1};

retcon::Effect started(std::uint64_t id, double late_ms = 0) {
  return {.action = retcon::Action::start, .id = id, .late_ms = late_ms};
}

retcon::Effect cancelled(std::uint64_t id, int fade_ms) {
  return {.action = retcon::Action::cancel, .id = id, .fade_ms = fade_ms};
}

float peak_of(std::span<const float> samples) {
  float peak = 0;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  return peak;
}

float peak_between(std::span<const float> samples, std::size_t from_ms, std::size_t to_ms) {
  return peak_of(samples.subspan(from_ms * per_ms, (to_ms - from_ms) * per_ms));
}

float largest_step(std::span<const float> samples) {
  float step = std::abs(samples.front());
  for (std::size_t i = 1; i < samples.size(); ++i) {
    step = std::max(step, std::abs(samples[i] - samples[i - 1]));
  }
  return step;
}

class Mixing : public testing::Test {
 protected:
  // Renders in pieces, as a device asks for them, and adds one side to `heard`.
  void listen(int ms, std::size_t side = 0) {
    Samples stereo(2 * per_ms);
    for (int i = 0; i < ms; ++i) {
      mixer.render(stereo);
      for (std::size_t at = side; at < stereo.size(); at += 2) heard.push_back(stereo[at]);
    }
  }

  // Its own steps are at most 0.007, so a click stands out. It peaks at 2.5 ms and every 5 ms on.
  Sound tone = {{.from_hz = 100, .length_ms = 500, .gain = 0.5, .decay = 0}};
  Mixer mixer;
  Samples heard;
};

TEST_F(Mixing, ASoundRunsOutByItselfWhetherOrNotItIsConfirmed) {
  mixer.follow(started(1), tone, hard_left);
  listen(100);
  mixer.follow({.action = retcon::Action::confirm, .id = 1}, tone, hard_left);
  listen(500);
  EXPECT_TRUE(std::ranges::equal(tone.samples(), std::span(heard).first(500 * per_ms)));
  EXPECT_EQ(peak_between(heard, 500, 600), 0);
}

TEST_F(Mixing, ALateSoundStartsPartWayWithoutAClick) {
  constexpr std::size_t skipped = 1225 * per_ms / 10;
  mixer.follow(started(1, 122.5), tone, hard_left);
  listen(400);
  const auto rest = tone.samples().subspan(skipped + 4 * per_ms);
  EXPECT_TRUE(std::ranges::equal(rest, std::span(heard).subspan(4 * per_ms, rest.size())));
  EXPECT_GT(std::abs(tone.samples()[skipped]), 0.49);
  EXPECT_LT(largest_step(heard), 0.01);
  EXPECT_EQ(peak_between(heard, 378, 400), 0);
}

TEST_F(Mixing, ASoundThatWouldHaveEndedIsNotPlayed) {
  mixer.follow(started(1, 500), tone);
  listen(50);
  EXPECT_EQ(peak_of(heard), 0);
}

TEST_F(Mixing, ACancelledSoundFadesEvenlyOverItsFade) {
  mixer.follow(started(1), tone, hard_left);
  listen(100);
  mixer.follow(cancelled(1, 200), tone);
  listen(300);
  EXPECT_NEAR(peak_between(heard, 95, 100), 0.5, 0.01);
  EXPECT_NEAR(peak_between(heard, 195, 200), 0.25, 0.01);
  EXPECT_NEAR(peak_between(heard, 275, 280), 0.06, 0.01);
  EXPECT_EQ(peak_between(heard, 301, 400), 0);
}

TEST_F(Mixing, ACancelWithNoFadeDoesNotClick) {
  mixer.follow(started(1), tone, hard_left);
  listen(102);
  mixer.follow(cancelled(1, 0), tone);
  listen(20);
  EXPECT_LT(largest_step(heard), 0.01);
  EXPECT_EQ(peak_between(heard, 106, 122), 0);
}

TEST_F(Mixing, ACancelSparesOtherSoundsAndARestartOfItsOwn) {
  mixer.follow(started(1), tone, hard_left);
  mixer.follow(started(2), tone, {.pan = -1, .gain = 0.2});
  listen(50);
  mixer.follow(cancelled(1, 20), tone);
  listen(50);
  mixer.follow(started(1, 100), tone, hard_left);
  listen(50);
  EXPECT_NEAR(peak_between(heard, 75, 100), 0.1, 0.01);
  EXPECT_NEAR(peak_between(heard, 110, 150), 0.6, 0.01);
}

TEST_F(Mixing, ASoundOnTheLeftIsNotHeardOnTheRight) {
  mixer.play(tone, hard_left);
  listen(20, 1);
  EXPECT_EQ(peak_of(heard), 0);
}

TEST_F(Mixing, MoreSoundsThanThereAreVoicesDoNotClip) {
  for (std::size_t id = 0; id < 2 * Mixer::max_voices; ++id) mixer.follow(started(id), tone);
  listen(20);
  EXPECT_GT(peak_of(heard), 0.9);
  EXPECT_LT(peak_of(heard), 1);
}

TEST(Synthesis, EachWaveHasItsPitchAndASweepLiesBetweenItsEnds) {
  const auto cycles = [](const Sound& sound) {
    int count = 0;
    const auto samples = sound.samples();
    for (std::size_t i = 1; i < samples.size(); ++i) {
      count += samples[i - 1] < 0 && samples[i] >= 0 ? 1 : 0;
    }
    return count;
  };
  for (const Wave wave : {Wave::sine, Wave::triangle, Wave::square, Wave::saw}) {
    EXPECT_NEAR(cycles({{wave, 440, 0, 250}}), 110, 1);
  }
  EXPECT_NEAR(cycles({{Wave::sine, 400, 800, 250}}), 100 / std::numbers::ln2, 1);
}

TEST(Synthesis, ARecipeThatIsTooLoudIsTurnedDown) {
  EXPECT_FLOAT_EQ(peak_of(Sound{{.gain = 1}, {.gain = 1}}.samples()), Sound::loudest);
}

TEST(DuelSoundtrack, EverySoundIsAudibleAndBeginsAndEndsInSilence) {
  const duel::Soundtrack soundtrack;
  std::vector<Sound> sounds = {soundtrack.refusal};
  for (const auto& [cue, sound] : soundtrack.short_sounds) {
    EXPECT_LE(sound.samples().size(), 250 * per_ms) << "too long to be left to run out";
    sounds.push_back(sound);
  }
  for (const auto& [cue, sound] : soundtrack.long_sounds) sounds.push_back(sound);
  for (const auto& [stage, sound] : soundtrack.gongs) sounds.push_back(sound);
  for (const Sound& sound : sounds) {
    const auto samples = sound.samples();
    EXPECT_GT(peak_of(samples), 0.08);
    EXPECT_LE(peak_of(samples), Sound::loudest);
    EXPECT_EQ(samples.front(), 0);
    EXPECT_LT(peak_of(samples.first(2)), 0.02);
    EXPECT_LT(peak_of(samples.last(4)), 0.002);
  }
}

TEST(VisualEffects, ALateOneIsAsOldAsItIsLateAndEndsOnTime) {
  Visuals<int> visuals(0.5);
  visuals.follow(started(1, 100), 7, 10.0);
  ASSERT_EQ(visuals.at(10.15).size(), 1);
  EXPECT_EQ(visuals.at(10.15)[0].what, 7);
  EXPECT_NEAR(visuals.at(10.15)[0].progress, 0.5, 1e-9);
  EXPECT_TRUE(visuals.at(10.41).empty());
}

TEST(VisualEffects, ACancelledOneFadesAndARestartReplacesIt) {
  Visuals<int> visuals(1);
  visuals.follow(started(1), 7, 0);
  visuals.follow(started(2), 8, 0);
  visuals.follow(cancelled(1, 200), 7, 0.1);
  EXPECT_NEAR(visuals.at(0.2).at(0).opacity, 0.5, 1e-9);
  EXPECT_EQ(visuals.at(0.31).at(0).what, 8);
  visuals.follow(started(1, 200), 9, 0.2);
  ASSERT_EQ(visuals.at(0.4).size(), 2);
  EXPECT_EQ(visuals.at(0.4)[1].what, 9);
  EXPECT_EQ(visuals.at(0.4)[1].opacity, 1);
}

}  // namespace
}  // namespace window
