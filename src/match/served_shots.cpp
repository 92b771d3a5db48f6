// How a local player's shots and triggers come to say what it saw.
#include <cmath>
#include <cstring>

#include "match/served.hpp"

namespace retcon::core {

bool Served::testify() {
  prepare_to_aim();
  testimony_.fired_ms = now_us() / millisecond;
  return describe_frame(testimony_.sight);
}

SightSlip Served::sight_slip() { return testify() ? codec_.write(testimony_) : SightSlip{}; }

void Served::note_input(int track, const void* input) {
  InputValue value{};
  std::memcpy(value.data(), input, layout_.size_bytes());
  if (layout_.pulls_trigger(value.data())) triggers_.latch(track, sight_slip());
}

void Served::sample(Tick tick) {
  if (schema_.has_sights()) {
    triggers_.sample(tick, sight_logs(), [this] { return sight_slip(); });
  } else {
    local_.sample(tick);
  }
}

retcon_status Served::shoot(const retcon_shot& shot, retcon_error* error) {
  const int track = local_.track_of(shot.player);
  if (track < 0) return refuse_remote(shot.player, error);
  if (!schema_.has_shots()) {
    return fail(error, RETCON_NOT_ALLOWED,
                Message("there is nothing to shoot at: give some type a hit_radius"));
  }
  if (std::isnan(shot.earlier_ms))
    return fail(error, RETCON_INVALID_ARGUMENT, Message("earlier_ms is a NaN"));
  if (!is_valid(*shot.query, true)) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("%s", retcon_refusal_text(RETCON_REFUSAL_BAD_QUERY)));
  }
  if (phase() == RETCON_PHASE_CONNECTING || is_leaving() || awaits_host() || !takes_shots() ||
      !testify()) {
    return fail(error, RETCON_OUT_OF_ORDER,
                Message("there is no view to shoot at: no snapshot has come yet, or the last has"));
  }
  if (shot.earlier_ms != 0) {
    // Far outside any window, and well inside what a packet can say.
    const double seconds = std::clamp(shot.earlier_ms / 1000, -1e6, 1e6);
    Sight& sight = testimony_.sight;
    sight.glance.clock -= std::llround(seconds / schema_.seconds(1));
    sight.revision_count = 0;
    sight.oldest_tick = sight.oldest_packet = 0;
    // Nobody has seen a later time, so only the truth can be meant.
    if (seconds < 0) sight.packets = {};
    // It has waited for room, and the rate limit goes by when it was fired.
    if (has_backlog() && seconds > 0)
      testimony_.fired_ms -=
          std::min<std::int64_t>(testimony_.fired_ms, std::llround(1000 * seconds));
  }
  if (queue_shot(track, codec_.write(testimony_, *shot.query))) return RETCON_OK;
  refused_us_ = now_us();
  return fail(error, RETCON_BUFFER_FULL, Message("too many shots are waiting for their receipts"));
}

}  // namespace retcon::core
