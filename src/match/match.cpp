// The calls that drive a match, and what it says of itself.
#include "match/match.hpp"

#include "base/hash.hpp"

namespace retcon::core {

Match::Match(const retcon_game& game, const retcon_options& options, Memory& memory)
    : config_(options),
      game_(game),
      layout_(game, !config_.served),
      schema_(game, config_.setting(), memory),
      events_(config_.start_tick, config_.players, memory),
      referee_(game, schema_, config_.start_tick, config_.most_receipts(), events_, memory),
      entity_layout_(game, config_.players, config_.start_tick,
                     config_.is_client() ? 0 : Docket::words_per_player(schema_),
                     {referee_, ledger_, docket_, transcript_}, memory),
      seats_(options, memory),
      fields_(schema_, config_.tick_rate, events_, memory),
      inputs_(layout_, config_.seating.players, config_.backlog_ticks, memory),
      local_(game, schema_, fields_, inputs_, config_.local_players(),
             seats_.players_at(config_.self), config_.start_tick, config_.end_tick),
      ledger_(schema_, seats_, config_.self, config_.start_tick, config_.max_effects, fields_,
              events_, memory),
      docket_(schema_, config_.players, memory),
      outbox_(schema_, local_, config_.start_tick, memory),
      board_(config_, game, inputs_, memory),
      screen_(game, schema_, entity_layout_, config_.served, config_.is_client(), memory),
      memory_(memory),
      clock_(config_.tick_us),
      is_observed_(schema_.has_shots() || schema_.rewinds() || !schema_.requests().empty()),
      send_cursor_(board_.channels().size()) {
  inputs_.set_ranges(schema_.input());
  if (config_.input_delay_ticks == RETCON_AUTO) automatic_ = local_.tracks();
  for (const int track : local_.tracks() - automatic_)
    local_.set_delay(track, config_.input_delay_ticks);
  for (const int player : config_.seating.players_of(config_.late_machines)) inputs_.end(player, 0);
}

void Match::advance_clock(Micros host_us) {
  if (!clock_started_) [[unlikely]]
    start_clock(host_us);
  clock_.advance(host_us);
}

void Match::start_clock(Micros host_us) {
  clock_started_ = true;
  clock_.start(host_us);
  // 0 stands for "none" in a greeting.
  board_.set_nonce(hash_value(host_us, hash_value(config_.self, config_.nonce)) | 1);
}

[[gnu::flatten]] retcon_arrival Match::receive(Machine from, std::span<const std::uint8_t> datagram,
                                               Micros host_us) {
  if (busy_) return {RETCON_NO_MACHINE, false, false};
  advance_clock(host_us);
  if (config_.served) return receive_served(from, datagram);
  Channel* channel = board_.receive_plain(from, datagram, now_us());
  if (channel == nullptr) [[unlikely]]
    return receive_any(from, datagram);
  if (!channel->last_was_plain) hear_packet(*channel, board_.begin_packet());
  return {channel->machine, true, false};
}

[[gnu::flatten]] retcon_arrival Match::receive_any(Machine from,
                                                   std::span<const std::uint8_t> datagram) {
  const Switchboard::Incoming in = board_.receive(from, datagram, now_us());
  if (in.channel == nullptr) return {RETCON_NO_MACHINE, false, false};

  if (in.connects && in.channel->to_spectator) {
    events_.raise({.kind = RETCON_EVENT_SPECTATOR_JOINED,
                   .tick = inputs_.final(),
                   .machine = in.channel->machine},
                  Message("spectator %d has joined", in.channel->machine));
  }
  if (in.refused) refuse(*in.channel);
  if (in.packet != nullptr) hear_packet(*in.channel, *in.packet);
  return {in.channel->machine, in.proven, in.vacant};
}

retcon_status Match::update(Micros host_us, retcon_error* error) {
  if (busy_ || ticks_pending_) [[unlikely]]
    return refuse_update(error);
  if (closed_) [[unlikely]] {
    has_frame_ = false;
    return RETCON_OK;
  }
  advance_clock(host_us);
  send_cursor_ = 0;
  ledger_.look_again();
  if (now_us() >= supervise_us_) watch();

  if (phase_ != RETCON_PHASE_RUNNING || !begin_ticks()) return RETCON_OK;
  if (game_.step == nullptr) {
    ticks_pending_ = true;
    return RETCON_OK;
  }
  busy_ = true;
  if (is_observed_) [[unlikely]] {
    carry_out_observed();
  } else {
    carry_out_ticks();
  }
  busy_ = false;
  return RETCON_OK;
}

retcon_status Match::refuse_update(retcon_error* error) const {
  return fail(error, RETCON_OUT_OF_ORDER,
              Message(busy_ ? "a callback cannot update its own match"
                            : "the last update has tasks left: carry out all of them, or "
                              "give the game a step callback"));
}

const retcon_task* Match::next_task() {
  if (!ticks_pending_ || busy_) return nullptr;
  busy_ = true;
  const retcon_task* task = is_observed_ ? next_observed_task() : run_ticks();
  busy_ = false;
  ticks_pending_ = task != nullptr;
  return task;
}

void Match::carry_out_ticks() {
  carry_out_all([this] { return run_ticks(); });
}

void Match::carry_out_observed() {
  carry_out_all([this] { return next_observed_task(); });
}

const retcon_task* Match::next_observed_task() {
  // Before the state is saved, as the cooldowns are part of it.
  if (!docket_.empty()) counter_->close(*stepped_);
  const retcon_task* task = run_ticks();
  observe(task);
  return task;
}

bool Match::carry_out(const retcon_task& task) {
  if (task.kind == RETCON_TASK_STEP) [[likely]] {
    game_.step(game_.context, task.world, task.step);
  } else if (task.kind == RETCON_TASK_SAVE) {
    game_.save(game_.context, task.save);
  } else {
    game_.load(game_.context, task.save->data, task.save->size);
  }
  if (!is_called_off_) [[likely]]
    return true;
  depart_failed();
  return false;
}

Micros Match::next_update_us() const {
  const Micros soonest_check_us = now_us() + std::min(config_.tick_us, 10 * millisecond);
  Micros next_us = std::max(supervise_us_, soonest_check_us);
  if (phase_ == RETCON_PHASE_RUNNING) next_us = std::min(next_us, next_tick_us());
  for (const Channel& channel : board_.channels()) {
    if (!closed_) next_us = std::min({next_us, greeting_due_us(channel), packet_due_us(channel)});
  }
  return clock_.host_time_us(std::max(next_us, now_us()));
}

void Match::report_transport_error(Machine machine, const char* message) {
  if (now_us() - transport_error_us_ < second) return;
  transport_error_us_ = now_us();
  events_.raise({.kind = RETCON_EVENT_TRANSPORT_ERROR, .tick = inputs_.final(), .machine = machine},
                Message("%s", message));
}

void Match::set_up_world(World& world) {
  if (game_.setup != nullptr) game_.setup(game_.context, &world, config_.players);
  fields_.settle(world, 0);
}

retcon_status Match::refuse_remote(int player, retcon_error* error) const {
  return fail(error, RETCON_INVALID_ARGUMENT,
              Message("player %d is not on %s", player, name_of(config_.self).c_str()));
}

retcon_status Match::set_input(int player, const void* input, std::size_t size,
                               retcon_error* error) {
  const int track = local_.track_of(player);
  if (track < 0) return refuse_remote(player, error);
  if (size != layout_.size_bytes()) {
    return fail(error, RETCON_INVALID_ARGUMENT,
                Message("an input has %u bytes, not %zu", layout_.size_bytes(), size));
  }
  if (game_.sample != nullptr) {
    return fail(error, RETCON_OUT_OF_ORDER, Message("this game's inputs come from `sample`"));
  }
  local_.hold(track, input);
  if (schema_.has_sights()) note_input(track, input);
  return RETCON_OK;
}

retcon_status Match::set_input_delay(int player, int ticks, retcon_error* error) {
  const int track = local_.track_of(player);
  if (track < 0) return refuse_remote(player, error);
  if (ticks == RETCON_AUTO) {
    if (!automatic_.has(track) && chosen_delay() != RETCON_AUTO)
      change_delay(track, chosen_delay());
    automatic_.add(track);
    return RETCON_OK;
  }
  const Message fault = check_range("the input delay", ticks, 0, RETCON_MAX_INPUT_DELAY_TICKS);
  if (!fault.empty()) return fail(error, RETCON_INVALID_ARGUMENT, fault);
  automatic_.remove(track);
  change_delay(track, ticks);
  return RETCON_OK;
}

void Match::change_delay(int track, int ticks) {
  if (ticks == local_.delay_ticks(track)) return;
  local_.set_delay(track, ticks);
  const int player = local_.player_of(track);
  events_.raise({.kind = RETCON_EVENT_INPUT_DELAY,
                 .tick = stats().tick - config_.start_tick,
                 .player = player,
                 .value = ticks},
                Message("player %d has an input delay of %d ticks", player, ticks));
}

retcon_status Match::take_state(Machine /*from*/, retcon_error* error) {
  return fail(error, RETCON_NOT_ALLOWED,
              Message("only a peer or a spectator with state_transfer can take a state"));
}

retcon_status Match::allow_ticks(int /*ticks*/, retcon_error* error) {
  return fail(error, RETCON_NOT_ALLOWED,
              Message("in server mode, on a relay and in a playback, ticks follow the clock"));
}

retcon_status Match::kick(Machine /*machine*/, retcon_error* error) {
  return fail(error, RETCON_NOT_ALLOWED,
              Message("only an authoritative server or a peer can kick"));
}

retcon_status Match::set_budget(Machine /*machine*/, int /*bytes_per_second*/,
                                retcon_error* error) {
  return fail(error, RETCON_NOT_ALLOWED, Message("only an authoritative server sets budgets"));
}

retcon_status Match::send(Machine /*to*/, std::span<const std::uint8_t> /*message*/,
                          retcon_delivery /*delivery*/, retcon_error* error) {
  return fail(error, RETCON_NOT_ALLOWED, Message("messages need server mode"));
}

retcon_status Match::shoot(const retcon_shot& /*shot*/, retcon_error* error) {
  return fail(error, RETCON_NOT_ALLOWED,
              Message("among peers a shot is part of an input, and the step judges it"));
}

retcon_stats Match::stats() const {
  const Switchboard::Counts& counts = board_.counts();
  const Tick final = std::min(inputs_.final(), config_.end_tick);
  retcon_stats stats{};
  stats.tick = config_.start_tick + final;
  stats.confirmed_tick = stats.tick - 1;
  stats.sent_bytes = counts.sent_bytes;
  stats.sent_packets = counts.sent_packets;
  stats.largest_packet_bytes = counts.largest_packet_bytes;
  stats.received_bytes = counts.received_bytes;
  stats.received_packets = counts.received_packets;
  stats.invalid_packets = counts.invalid_packets;
  stats.repeated_packets = counts.repeated_packets;
  stats.ignored_inputs = counts.ignored_inputs;
  stats.lost_receipts = referee_.receipts().lost();
  stats.lost_effects = ledger_.lost();
  stats.lost_events = events_.lost();
  stats.host = config_.mode >= RETCON_MODE_RELAY ? host_ : RETCON_NO_MACHINE;
  stats.memory_bytes = static_cast<std::int64_t>(memory_.requested_bytes());
  return stats;
}

retcon_link_stats Match::link_stats(const Channel& channel) const {
  retcon_link_stats stats = channel.stats();
  if (!channel.open()) return stats;
  stats.silence_ms = static_cast<std::int32_t>(
      std::min<Micros>(channel.silence_us(now_us()) / millisecond, INT32_MAX));
  if (channel.carries_inputs)
    stats.unacknowledged_ticks = static_cast<std::int32_t>(channel.streams.unacknowledged(inputs_));
  return stats;
}

retcon_player_stats Match::player_stats(int player) const {
  retcon_player_stats stats{};
  stats.machine = seats_.at(player);
  const int local = local_.track_of(player);
  if (local >= 0) stats.input_delay_ticks = local_.delay_ticks(local);
  const int track = config_.served ? local : player;
  stats.present = track >= 0 && inputs_.track(track).is_present(inputs_.frontier(track));
  stats.input_tick = config_.start_tick + (track >= 0 ? inputs_.frontier(track) : inputs_.final());
  return stats;
}

}  // namespace retcon::core
