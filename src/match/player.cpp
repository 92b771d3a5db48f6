#include "match/player.hpp"

#include <cinttypes>

namespace retcon::core {
namespace {

constexpr Tick steering_interval_ticks = 8;
constexpr Micros noticeable_wait_us = 100 * millisecond;

}  // namespace

Player::Player(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Stepper(game, options, memory),
      local_(game, inputs_, config_.local_players(), config_.start_tick, config_.end_tick),
      auto_delay_(config_.tick_rate, config_.max_prediction_ticks) {
  if (config_.input_delay_ticks == RETCON_AUTO) automatic_ = config_.local_players();
  for (const int player : config_.local_players() - automatic_) {
    local_.set_delay(player, config_.input_delay_ticks);
  }
}

bool Player::is_local(int player) const {
  return player >= 0 && player < config_.seating.players && config_.local_players().has(player);
}

retcon_status Player::set_input(int player, const void* input, std::size_t size,
                                retcon_error* error) {
  if (!is_local(player)) return Match::set_input(player, input, size, error);
  if (size != layout_.size_bytes()) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("an input has %u bytes, not %zu", layout_.size_bytes(), size));
  }
  if (game_.sample != nullptr) {
    return fail(error, RETCON_OUT_OF_ORDER, Message("this game's inputs come from `sample`"));
  }
  local_.hold(player, input);
  return RETCON_OK;
}

retcon_status Player::set_input_delay(int player, int ticks, retcon_error* error) {
  if (!is_local(player)) return Match::set_input_delay(player, ticks, error);
  if (ticks == RETCON_AUTO) {
    if (primed_ && !automatic_.has(player)) change_delay(player, auto_delay_.choose(distance()));
    automatic_.add(player);
    return RETCON_OK;
  }
  const Message fault = check_range("the input delay", ticks, 0, RETCON_MAX_INPUT_DELAY_TICKS);
  if (!fault.empty()) return fail(error, RETCON_INVALID_ARGUMENT, fault);
  automatic_.remove(player);
  change_delay(player, ticks);
  return RETCON_OK;
}

void Player::change_delay(int player, int ticks) {
  if (ticks == local_.delay_ticks(player)) return;
  local_.set_delay(player, ticks);
  events_.raise({.kind = RETCON_EVENT_INPUT_DELAY,
                 .tick = timeline_.head(),
                 .player = player,
                 .value = ticks},
                Message("player %d has an input delay of %d ticks", player, ticks));
}

bool Player::supervise_play(bool leads) {
  if (phase() == RETCON_PHASE_CONNECTING) {
    const bool starts = count_down(leads);
    if (countdown_.known() && !primed_) {
      primed_ = true;
      for (const int player : automatic_) change_delay(player, auto_delay_.choose(distance()));
      local_.prime();
    }
    if (starts) start_ticks();
  } else if (phase() == RETCON_PHASE_RUNNING) {
    revise_delays();
  }
  return supervise_audits();
}

void Player::revise_delays() {
  if (automatic_.empty() || now_us() - revised_us_ < second) return;
  revised_us_ = now_us();
  for (const int player : automatic_) {
    change_delay(player, auto_delay_.revise(local_.delay_ticks(player), distance()));
  }
}

bool Player::begin_ticks() {
  if (timeline_.head() - steered_tick_ >= steering_interval_ticks) steer();
  tick_clock_.begin_update(now_us(), pacer_.stretch());
  timeline_.begin_update();
  return true;
}

// Leads cancel in pairs, so steering by their mean cannot make everyone wait for everyone else.
void Player::steer() {
  float sum = 0;
  float count = 0;
  for (const int machine : auditors()) {
    sum += partners_[machine].lead.ticks();
    count += partners_[machine].lead.known() ? 1.0F : 0.0F;
  }
  const auto ticks = static_cast<float>(timeline_.head() - steered_tick_);
  steered_tick_ = timeline_.head();
  if (count == 0) return pacer_.rest();
  pacer_.steer(sum / count, ticks,
               static_cast<float>(distance().rtt_us) / static_cast<float>(config_.tick_us));
}

[[gnu::flatten]] bool Player::admit_tick() {
  const Tick tick = timeline_.head();
  // Even a tick that must wait is sampled, or in lockstep each would wait for the other.
  if (local_.sample(tick)) has_news_ = true;
  if (timeline_.at_prediction_limit()) {
    announce_wait();
    return false;
  }
  waiting_since_us_ = never;
  for (const int machine : auditors()) {
    Tick frontier = never;
    for (const int player : config_.seating.players_at[machine]) {
      frontier = std::min(frontier, inputs_.frontier(player));
    }
    partners_[machine].lead.sample(tick + 1 - frontier);
  }
  return true;
}

void Player::announce_wait() {
  if (waiting_since_us_ == never) {
    waiting_since_us_ = now_us();
    announced_ = {};
  }
  if (now_us() - waiting_since_us_ < noticeable_wait_us) return;
  for (const int player : timeline_.awaited() - announced_) {
    announced_.add(player);
    events_.raise({.kind = RETCON_EVENT_WAITING,
                   .tick = timeline_.head(),
                   .player = player,
                   .machine = config_.seating.machine_of[player]},
                  Message("tick %" PRId64 " is waiting for player %d",
                          config_.start_tick + timeline_.head(), player));
  }
}

IdSet Player::auditors() const {
  const Seating& seating = config_.seating;
  return seating.all_machines() - IdSet::of(config_.self) - seating.machines_of(inputs_.ended());
}

Micros Player::send_interval_us(const Channel& /*channel*/) const {
  if (has_news_) return 0;
  // While ticks run, each brings news. Otherwise packets keep to the tick rate by themselves.
  const bool ticking =
      phase() == RETCON_PHASE_RUNNING && !tick_clock_.stalled() && !timeline_.at_end();
  return about_ticks(ticking ? 3 : 1);
}

retcon_player_stats Player::player_stats(int player) const {
  retcon_player_stats stats = Stepper::player_stats(player);
  stats.input_delay_ticks = local_.delay_ticks(player);
  return stats;
}

}  // namespace retcon::core
