// One player's button for the pulse. Retcon keeps what is pending and the cooldown, so a rejection
// leaves nothing to undo: all that is kept here is why, for as long as that is shown.
#pragma once

#include "arena/pulse.hpp"
#include "arena/state.hpp"
#include "retcon/match.hpp"

namespace arena {

struct ButtonFace {
  enum class State { ready, pending, cooling };

  State state = State::ready;
  double wait_seconds = 0;
  const char* reason = nullptr;  // why the last press came to nothing, for a moment afterwards

  bool operator==(const ButtonFace&) const = default;
};

// Does nothing unless the button is ready.
inline retcon::Result<> press_pulse(retcon::Match& match, int player) {
  if (match.phase() != retcon::Phase::running || !match.readiness<Pulse>(player).ready()) return {};
  return match.request(player, Pulse{}).map([](retcon::RequestId /*id*/) {});
}

class PulseButton {
 public:
  static constexpr double reason_seconds = 1.6;

  void hear(const retcon::Answer& answer, double seconds) {
    reason_ = answer.accepted() ? nullptr : fizzle_text(answer.reason);
    heard_seconds_ = seconds;
  }

  [[nodiscard]] ButtonFace face(const retcon::Match& match, double seconds) const {
    const retcon::Readiness readiness = match.readiness<Pulse>();
    if (readiness.pending > 0) return {ButtonFace::State::pending};
    return {readiness.ready() ? ButtonFace::State::ready : ButtonFace::State::cooling,
            readiness.wait_ms / 1000,
            seconds - heard_seconds_ < reason_seconds ? reason_ : nullptr};
  }

 private:
  const char* reason_ = nullptr;
  double heard_seconds_ = 0;
};

}  // namespace arena
