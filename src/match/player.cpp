#include "match/player.hpp"

#include <cinttypes>

namespace retcon::core {
namespace {

constexpr Tick steering_interval_ticks = 8;
constexpr Micros noticeable_wait_us = 100 * millisecond;

}  // namespace

Player::Player(const retcon_game& game, const retcon_options& options, Memory& memory)
    : Stepper(game, options, memory),
      others_(config_.seating.all_machines() - IdSet::of(config_.self)),
      auto_delay_(config_.tick_rate, config_.max_prediction_ticks) {
  if (config_.comes_late()) begin_fetching();
}

bool Player::supervise_play(bool leads) {
  if (phase() == RETCON_PHASE_CONNECTING) {
    const bool starts = count_down(leads);
    if (countdown_.known() && !primed_) {
      primed_ = true;
      for (const int player : automatic_) change_delay(player, chosen_delay());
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
  tick_clock_.begin_update(now_us(), is_catching_up_ ? 1 - catch_up_speed : pacer_.stretch());
  timeline_.begin_update();
  return true;
}

[[gnu::flatten]] void Player::carry_out_ticks() {
  carry_out_all([this] { return run_ticks_if([this] { return admit_tick(); }); });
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
  if (is_catching_up_) [[unlikely]]
    return admit_catching_up();
  // Even a tick that must wait is sampled, or in lockstep each would wait for the other.
  if (local_.sample(timeline_.head())) has_news_ = true;
  if (timeline_.at_prediction_limit()) [[unlikely]] {
    announce_wait();
    return false;
  }
  waiting_since_us_ = never;
  for (const int machine : auditors()) {
    IdSet players = config_.seating.players_at[machine];
    const InputTrack& first = inputs_.track(*players);
    if (first.is_in_gap()) continue;
    Tick frontier = first.frontier();
    for (++players; !players.empty(); ++players)
      frontier = std::min(frontier, inputs_.frontier(*players));
    partners_[machine].lead.sample(timeline_.head() + 1 - frontier);
  }
  return true;
}

void Player::announce_wait() {
  if (waiting_since_us_ == never) {
    waiting_since_us_ = now_us();
    announced_ = {};
  }
  if (now_us() - waiting_since_us_ < noticeable_wait_us) return;
  for (const int player : awaited() - announced_) {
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
  if (stage_ != Stage::playing) return {};
  return others_ - config_.seating.machines_of(inputs_.ended());
}

void Player::hear(Channel& channel, const Packet& packet) {
  if (packet.has(Packet::welcome_part)) hear_welcome(channel, packet);
  Stepper::hear(channel, packet);
}

void Player::compose(Channel& channel, Packet& packet, bool report_due) {
  if (stage_ == Stage::asking && channel.carries_inputs && !channel.to_spectator) {
    packet.add(Packet::plea_part);
    packet.standing = standing_;
  }
  Stepper::compose(channel, packet, report_due);
}

Micros Player::send_interval_us(const Channel& /*channel*/) const {
  if (has_news_) return 0;
  // While ticks run, each brings news. Otherwise packets keep to the tick rate by themselves.
  const bool ticking =
      phase() == RETCON_PHASE_RUNNING && !tick_clock_.stalled() && !timeline_.at_end();
  return about_ticks(ticking ? 3 : 1);
}

}  // namespace retcon::core
