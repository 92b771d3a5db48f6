#include "window/time_bar.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace window {
namespace {

constexpr double track_left = 250;
constexpr double track_width = 780;

std::string minutes_and_seconds(retcon_tick ticks, int tick_rate) {
  const retcon_tick seconds = ticks / tick_rate;
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

}  // namespace

double time_bar_share(double x) { return std::clamp((x - track_left) / track_width, 0.0, 1.0); }

void draw_time_bar(Canvas& canvas, const retcon::RecordingInfo& info, retcon_tick tick,
                   const std::string& pace) {
  constexpr Color accent = rgb(0x46E1D7);
  constexpr double middle = (time_bar_top + height) / 2;
  const retcon_tick played = tick - info.first_tick;
  const retcon_tick all = std::max<retcon_tick>(info.end_tick - info.first_tick, 1);
  const double filled = track_width * static_cast<double>(played) / static_cast<double>(all);

  canvas.rectangle({0, time_bar_top}, {width, height - time_bar_top}, rgb(0x0D0A1A));
  canvas.text("REPLAY", {18, middle + 7}, {.size = 20, .anchor = 0, .italic = true}, accent);
  canvas.text(pace, {track_left - 20, middle + 6}, {.size = 17, .anchor = 1}, white);
  canvas.rectangle({track_left, middle - 3}, {track_width, 6}, white.faded(0.18));
  canvas.rectangle({track_left, middle - 3}, {filled, 6}, accent);
  canvas.circle({track_left + filled, middle}, 8, white);
  canvas.text(fmt::format("{} / {}", minutes_and_seconds(played, info.tick_rate),
                          minutes_and_seconds(all, info.tick_rate)),
              {track_left + track_width + 20, middle + 6}, {.size = 17, .anchor = 0}, white);
  canvas.text(fmt::format("tick {}", tick), {width - 18, middle + 6}, {.size = 15, .anchor = 1},
              white.faded(0.6));
}

}  // namespace window
