// Measures of the frames that a gallery has drawn.
#pragma once

#include <algorithm>
#include <cmath>

#include "gallery.hpp"

namespace retcon::test {

inline constexpr double frame_s = 1.0 / 144;

inline Aim full_throttle(int /*player*/, Tick /*tick*/) { return {.throttle = 1}; }

template <class Call>
void for_each_pair(std::span<const Frame> frames, Call call) {
  for (std::size_t i = 1; i < frames.size() && !testing::Test::HasFailure(); ++i) {
    call(frames[i - 1], frames[i]);
    if (testing::Test::HasFailure())
      ADD_FAILURE() << "in the frame of " << frames[i].view_s << " s";
  }
}

inline double share_extrapolated(std::span<const Frame> frames) {
  const auto count = std::ranges::count_if(frames, [](const Frame& frame) {
    return frame.target().look.source == Source::extrapolated;
  });
  return static_cast<double>(count) / static_cast<double>(frames.size());
}

// How far, on average, the view is behind a snapshot as that arrives.
inline double mean_trail_ms(std::span<const Frame> frames) {
  double sum = 0;
  int count = 0;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    if (frames[i].received_s == frames[i - 1].received_s) continue;
    sum += frames[i].received_s - frames[i].view_s;
    ++count;
  }
  return 1000 * sum / count;
}

// From the first frame in which `error` shrinks, it must fall to 1/e in each `fade_ms`.
inline void expect_fade(std::span<const Frame> frames, double size, double fade_ms,
                        const std::function<double(const Frame&)>& error) {
  const auto peak = std::ranges::max_element(frames, {}, error);
  const auto first = std::find_if(peak, frames.end(),
                                  [&](const Frame& frame) { return error(frame) < error(*peak); });
  ASSERT_NE(first, frames.end());
  // It may have been fading for up to a frame when it is first drawn.
  const double one_frame = std::exp(-(first->ms - first[-1].ms) / fade_ms);
  EXPECT_LE(error(*peak), size * 1.001);
  EXPECT_GE(error(*peak), size * one_frame * 0.999);
  EXPECT_GE(error(*first), error(*peak) * one_frame * 0.98);
  for (auto frame = first; frame != frames.end(); ++frame) {
    const double constants = (frame->ms - first->ms) / fade_ms;
    if (constants > 6) break;
    ASSERT_NEAR(std::log(error(*first) / error(*frame)), constants, 0.02 * constants + 1e-3);
  }
  EXPECT_EQ(error(frames.back()), 0);
}

}  // namespace retcon::test
