// When a client samples its inputs, and how far it predicts.
#include <cinttypes>

#include "match/client.hpp"

namespace retcon::core {
namespace {

// A pause that comes back sooner than this is the same pause.
constexpr Micros calm_us = 250 * millisecond;
// The server takes no input that is much further ahead.
constexpr Tick max_lead_ticks = InputTable::max_ahead_ticks - max_run_ticks;

}  // namespace

Tick Client::lead_ticks() const {
  const Link& link = server().link;
  // In a frame that is longer than a tick, the first input waits for the last.
  const Micros wait_us = std::max<Micros>(0, frame_us_ - config_.tick_us);
  const double trip_ticks = static_cast<double>(link.rtt_us() + link.jitter_us() + wait_us) /
                            static_cast<double>(config_.tick_us);
  const double ticks = trip_ticks + steering_.wanted_ticks(input_sender_.loss()) + 1;
  return static_cast<Tick>(std::min<double>(ticks, max_lead_ticks));
}

int Client::least_delay_ticks() const {
  int least = RETCON_MAX_INPUT_DELAY_TICKS;
  for (const int track : local_.tracks()) least = std::min(least, local_.delay_ticks(track));
  return least;
}

// Prediction hides the trip, so a delay need only cover what is past its limit.
int Client::chosen_delay() const {
  const Tick beyond =
      lead_ticks() + config_.snapshot_every_ticks + 1 - config_.prediction_window_ticks;
  return static_cast<int>(std::clamp<Tick>(beyond, 0, RETCON_MAX_INPUT_DELAY_TICKS - 2));
}

void Client::start_when_ready() {
  note_frame();
  if (!server().link.measured() || !countdown_.known()) return;
  if (!std::exchange(primed_, true)) {
    for (const int track : automatic_) change_delay(track, chosen_delay());
    if (!bulletin_.started) local_.prime();
  }
  Micros start_us = now_us();
  if (!bulletin_.started) {
    // The server's start is known on this clock, so only the way there is left to cover.
    start_us = countdown_.start_us() + server().link.rtt_us() / 2 -
               (lead_ticks() - least_delay_ticks()) * config_.tick_us;
    if (local_.tracks().empty() || now_us() < start_us) return;
  }
  start();
  tick_clock_.start(start_us);
}

void Client::note_frame() {
  if (now_us() > updated_us_) frame_us_ += (now_us() - updated_us_ - frame_us_) / 4;
  updated_us_ = now_us();
}

bool Client::begin_ticks() {
  if (awaits_host()) return false;
  const InCallback guard(*this);
  note_frame();
  playback_.advance(now_us());
  timeline_.begin_update();
  if (!timeline_.replaying()) {
    replica_.hold_version(false);
    prediction_.reconcile(timeline_);
    if (std::exchange(edited_, false)) prediction_.show_edits(timeline_);
    screen_.glide().follow(selection_);
    note_cap();
  }
  head_before_ = timeline_.head();
  if (!local_.tracks().empty() && !bulletin_.over) {
    if (bulletin_.started && inputs_.complete() < std::min(bulletin_.tick, config_.end_tick))
      skip_ahead();
    clock_before_ = clock_tick_;
    sample_due_ticks();
  }
  return true;
}

// The server has passed every input that this client has made: it has joined late, or was frozen.
void Client::skip_ahead() {
  const Tick age_ticks = (now_us() - bulletin_us_) / config_.tick_us;
  const Tick lead = std::min(age_ticks + lead_ticks(), max_lead_ticks);
  const Tick tick = std::min(bulletin_.tick + lead - least_delay_ticks(), config_.end_tick);
  if (tick <= clock_tick_) return;
  const bool joins = clock_tick_ == 0;
  if (!joins) {
    events_.raise({.kind = RETCON_EVENT_SKIPPED, .tick = clock_tick_, .value = tick - clock_tick_},
                  Message("this machine fell behind the server, and skips %" PRId64 " ticks",
                          tick - clock_tick_));
  }
  local_.skip_to(clock_tick_ = tick);
  for (const int track : local_.tracks()) {
    input_sender_.start_from(track, inputs_.frontier(track));
    if (joins) attendance_.expect(track, inputs_.frontier(track));
  }
  steering_.forget(inputs_.complete());
  tick_clock_.start(now_us());
}

void Client::sample_due_ticks() {
  // On a link that is longer than the prediction, inputs go on ahead of it or none would be in
  // time.
  const Tick reach = std::max<Tick>(config_.prediction_window_ticks + least_delay_ticks(),
                                    lead_ticks() + config_.snapshot_every_ticks + grace_ticks());
  const Tick limit = bulletin_.tick + std::min(reach, max_lead_ticks);
  const Tick first = inputs_.complete();
  // A delay that has shrunk leaves samples with no tick to fill, and they must take no time.
  while (clock_tick_ + least_delay_ticks() < first) sample(clock_tick_++);
  tick_clock_.begin_update(now_us(), steering_.stretch(frame_us_, input_sender_.loss()));
  while (tick_clock_.due() && clock_tick_ < config_.end_tick) {
    if (inputs_.complete() >= limit) {
      tick_clock_.stall();
      break;
    }
    tick_clock_.take();
    sample(clock_tick_++);
    has_news_ = true;
  }
  steering_.sent(first, inputs_.complete(), now_us());
}

const retcon_task* Client::run_ticks() {
  if (const retcon_task* task = timeline_.next_task()) return task;
  // What makes room is a snapshot, and none is taken in during a replay.
  if (timeline_.history_full()) timeline_.abandon_replay();
  const bool predicts = limits().max_prediction_ticks > 0 && !bulletin_.over;
  const bool is_behind = predicts && timeline_.head() < clock_tick_;
  if (is_behind && timeline_.has_room() && !timeline_.at_prediction_limit())
    return timeline_.add_tick();

  const bool is_held_back = is_behind && timeline_.at_prediction_limit();
  if (is_held_back) {
    held_back_ticks_ +=
        std::max<Tick>(0, clock_tick_ - clock_before_ - (timeline_.head() - head_before_));
  }
  if (timeline_.replaying()) replica_.hold_version(true);
  if (!timeline_.view_held()) consensus_tick_ = replica_.consensus_tick();
  note_pause(is_held_back || (tick_clock_.stalled() && !bulletin_.over));
  if (!timeline_.failure().empty()) depart(RETCON_PHASE_FAILED, timeline_.failure());
  return nullptr;
}

Match::Head Client::head() const {
  const bool is_on_time = timeline_.head() == clock_tick_ && !bulletin_.over;
  return {timeline_.head(), is_on_time ? tick_clock_.share() : 1, timeline_.replaying()};
}

Micros Client::next_tick_us() const {
  if (awaits_host()) return never;
  if (timeline_.replaying()) return now_us();
  const bool samples = phase() == RETCON_PHASE_RUNNING && !local_.tracks().empty() &&
                       !bulletin_.over && clock_tick_ < config_.end_tick && !tick_clock_.stalled();
  return samples ? tick_clock_.next_due_us() : never;
}

void Client::note_pause(bool paused) {
  paused_ = paused;
  const bool announced = paused_us_ != -never;
  if (paused && !announced) {
    events_.raise({.kind = RETCON_EVENT_PAUSED, .tick = timeline_.head(), .machine = RETCON_SERVER},
                  Message("prediction waits for the server at tick %" PRId64,
                          config_.start_tick + timeline_.head()));
  }
  if (paused) {
    paused_us_ = now_us();
  } else if (announced && now_us() - paused_us_ >= calm_us) {
    paused_us_ = -never;
    events_.raise(
        {.kind = RETCON_EVENT_RESUMED, .tick = timeline_.head(), .machine = RETCON_SERVER},
        Message("prediction has resumed"));
  }
}

void Client::note_cap() {
  if (std::exchange(announced_capped_, selection_.capped()) == selection_.capped()) return;
  events_.raise(
      {.kind = RETCON_EVENT_CAPPED, .tick = timeline_.head(), .value = selection_.capped()},
      Message("%d entities are shown without prediction, past the cap of %d", selection_.capped(),
              config_.max_predicted_entities));
}

}  // namespace retcon::core
