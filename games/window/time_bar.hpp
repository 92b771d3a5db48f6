// The strip along the bottom of a replay.
#pragma once

#include <string>

#include "retcon/recording.hpp"
#include "window/window.hpp"

namespace window {

inline constexpr double time_bar_top = height - 44;

// How far along the recording that column of the window is, from 0 to 1.
double time_bar_share(double x);
void draw_time_bar(Canvas& canvas, const retcon::RecordingInfo& info, retcon_tick tick,
                   const std::string& pace);

}  // namespace window
