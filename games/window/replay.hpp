// A recording as it is being watched: its match, its speed, and a clock for the picture.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "retcon/match.hpp"
#include "window/controls.hpp"

namespace window {

class Replay {
 public:
  Replay(retcon::Match match, const retcon::RecordingInfo& info)
      : match_(std::move(match)), info_(info) {}

  // Acts on the keys, and on the mouse over the time bar. Returns whether a key did anything.
  bool obey(const Controls& controls);
  void step(int ticks);
  retcon::Result<> advance(double elapsed_seconds);

  retcon::Match& match() { return match_; }
  [[nodiscard]] const retcon::RecordingInfo& info() const { return info_; }
  [[nodiscard]] retcon::Tick tick() const { return match_.stats().tick; }
  // "paused", "0.5x" and the like.
  [[nodiscard]] std::string pace() const;
  // For sparks and smoothing. It keeps the recording's pace but never runs back: at a jump it
  // leaps ahead, so that they are all over.
  [[nodiscard]] double seconds() const { return seconds_; }
  // The first tick that was not played as recorded, in a sentence.
  [[nodiscard]] const std::optional<std::string>& desync() const { return desync_; }

 private:
  [[nodiscard]] bool at_end() const { return tick() >= info_.end_tick; }
  void seek(retcon::Tick to);
  void set_pace(bool paused, double speed);
  void drag(const Controls& controls);

  retcon::Match match_;
  retcon::RecordingInfo info_;
  bool paused_ = false;
  double speed_ = 1;
  bool dragging_ = false;
  double real_seconds_ = 0;
  double seconds_ = 0;
  std::optional<std::string> desync_;
};

}  // namespace window
