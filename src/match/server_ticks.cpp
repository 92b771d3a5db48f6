// What a server does before and after each step.
#include "match/server.hpp"
#include "record/script.hpp"

namespace retcon::core {

bool Server::begin_ticks() {
  tick_clock_.begin_update(now_us(), 0);
  timeline_.begin_update();
  umpire_.set_time(now_us());
  return true;
}

const retcon_task* Server::run_ticks() {
  if (const retcon_task* task = timeline_.next_task()) return task;
  if (tick_clock_.due() && timeline_.has_room()) {
    tick_clock_.take();
    if (!is_resumed_) sample(timeline_.head());
    return timeline_.add_tick();
  }
  if (timeline_.over()) supervise_soon();
  if (!timeline_.failure().empty()) depart(RETCON_PHASE_FAILED, timeline_.failure());
  return nullptr;
}

void Server::prepare(Tick tick, retcon_step& step) {
  gather_inputs(tick);
  input_store_.expect(tick + 8);
  step_inputs_.describe(tick, step);
  if (recorder() != nullptr) transcript_.write_to(recorder()->transcript());
  if (std::exchange(is_edited_, false)) {
    fields_.settle(timeline_.view(), tick);
    transcribe_delegated(transcript_, Transcript::Item::edits, schema_, timeline_.view());
  }
  if (schema_.has_shots()) judge_shots(tick);
}

[[gnu::flatten]] void Server::gather_inputs(Tick tick) {
  const bool* const present = step_inputs_.present.data();
  std::copy_n(present, players_.size(), step_inputs_.was_present.data());
  for (int player = 0; const Seat& seat : players_) {
    const bool stays = present[player] && seat.guest != nullptr && tick < seat.guest->visit.leaves;
    if (!stays || tick == 0) call_roll(player, tick);
    if (present[player]) take_input(player, tick);
    ++player;
  }
}

void Server::call_roll(int player, Tick tick) {
  Seat& seat = players_[player];
  const bool was_present = step_inputs_.was_present[player];
  // A listen server's players have gone with it.
  bool present = seat.guest != nullptr || !is_resumed_;
  if (seat.guest != nullptr && tick >= seat.guest->visit.leaves) {
    present = false;
    Channel& channel = *board_.channel_to(seats_.at(player));
    channel.vacant = channel.gone;
  } else if (seat.guest != nullptr && (!was_present || tick == 0)) {
    // A latecomer joins with the first of its inputs that is on time.
    const Channel& channel = *board_.channel_to(seats_.at(player));
    present = seat.guest->inputs.has(seat.track, tick) ||
              (tick == 0 && (channel.needed() || was_present) && channel.open());
  }
  if (present == was_present) return;

  step_inputs_.present[player] = present;
  has_roll_changed_ = true;
  if (present) {
    seat.joined = tick;
    seat.left = -1;
    events_.raise_joined(player, tick);
  } else {
    seat.left = tick;
    step_inputs_.clear(player);
    events_.raise_left(player, tick);
  }
}

void Server::take_input(int player, Tick tick) {
  Seat& seat = players_[player];
  InputWord* row = step_inputs_.row(player);
  if (seat.guest == nullptr) return layout_.copy_declared(inputs_.track(seat.track).at(tick), row);

  if (!seat.guest->inputs.has(seat.track, tick)) {
    ++seat.late_inputs;
    ++late_inputs_;
  }
  seat.guest->inputs.take(seat.track, player, tick, guesser_, row);
  if (schema_.input().settles) settle_input(row);
}

// An honest client has done this already.
void Server::settle_input(InputWord* row) {
  for (const Schema::Field& field : schema_.input().fields) {
    if (field.codec.settles() && field.codec.settle(reinterpret_cast<std::byte*>(row)))
      ++rejected_inputs_;
  }
}

void Server::stepped(History& history, Tick tick, retcon_step& step, bool /*is_replay*/) {
  if (delegation_.in_use()) {
    for (Machine machine = 0; machine < config_.machines; ++machine) {
      delegation_.apply(machine, guests_[machine].claims, tick);
    }
    delegation_.enforce(history.live(), step_inputs_.present);
    transcribe_delegated(transcript_, Transcript::Item::claims, schema_, history.live());
  }
  transcript_.close();
  if (has_snapshot_at(tick, step.ends_match || tick == config_.end_tick)) {
    captures_.settle(history.live(), fields_, tick);
  } else {
    fields_.settle(history.live(), tick);
  }
  if (delegation_.in_use()) delegation_.remember(history.live());
}

void Server::finalise(History& history, Tick tick, retcon_step& step, bool /*is_live*/,
                      bool is_last) {
  inputs_.set_final(tick + 1);
  if (has_snapshot_at(tick + 1, is_last)) capture();
  if (is_last) over_us_ = now_us();
  if (recorder() != nullptr) recorder()->add_tick(step, true, is_last, stats().confirmed_hash);
  if (game_.confirmed == nullptr) return;
  step.ends_match = is_last;
  game_.confirmed(game_.context, &history.live(), &step, stats().confirmed_hash);
}

void Server::capture() {
  packer_.apportion(fields_);
  captures_.capture(timeline_.view());
  capture_players();
  capture_drivers();
  captures_.finish();
  umpire_.hindsight().note_capture(timeline_.final());
  packer_.turn_over();
  interest_.survey(timeline_.view());
  offer_snapshots();
  if (!schema_.effects().empty()) post_effects();
  herald_.close(timeline_.final());
}

void Server::post_effects() {
  for (const Channel& channel : board_.channels()) {
    if (!channel.open()) continue;
    Guest& guest = guests_[channel.machine];
    const bool is_congested = channel.congestion.strain() == Strain::congested;
    guest.post.effects.set_eager(!guest.budget.limits());
    herald_.post(channel.machine, guest.feed, is_congested, timeline_.final(),
                 guest.visit.subscriber, guest.post.effects);
  }
}

[[gnu::flatten]] void Server::offer_snapshots() {
  for (Channel& channel : board_.channels()) {
    if (channel.open()) offer_snapshot(channel);
  }
}

void Server::offer_snapshot(Channel& channel) {
  Guest& guest = guests_[channel.machine];
  guest.budget.follow_link(channel.congestion.allowed_bytes_per_second(), guest.feed);
  // All clients must end with the same state, whatever that costs.
  if (timeline_.over()) guest.budget.lift();
  if (guest.budget.limits()) guest.feed.select();
  if (guest.feed.selective()) {
    const InCallback guard(*this);
    interest_.choose(timeline_.view(), channel.machine, guest.feed);
  }
  const std::int64_t snapshot = captures_.newest();
  std::int64_t& next = guest.visit.next_snapshot;
  next = next < 0 ? snapshot : std::max(next, snapshot - Feed::max_backlog);
  if (guest.budget.limits()) {
    const Micros interval_us = config_.snapshot_every_ticks * config_.tick_us;
    guest.budget.earn(now_us(), std::max(2 * interval_us, 100 * millisecond));
    next = guest.budget.affords_snapshot() ? snapshot : snapshot + 1;
    if (guest.budget.is_link_bound() && (next > snapshot || guest.budget.has_backlog()))
      channel.congestion.note_held_back(now_us());
  }
  guest.ration_receipts();
}

void Server::capture_players() {
  if (!std::exchange(has_roll_changed_, false)) return captures_.repeat(sheets_.players());
  // No tick's lane is 0, which stands for none.
  const auto lane_of = [](Tick tick) { return std::max(static_cast<std::uint32_t>(tick + 1), 1U); };
  for (int player = 0; player < config_.players; ++player) {
    const Seat& seat = players_[player];
    if (seat.joined < 0) continue;
    std::uint32_t* row = captures_.occupy(sheets_.players(), player);
    row[Sheet::joined_lane] = lane_of(seat.joined);
    row[Sheet::left_lane] = seat.left < 0 ? 0 : lane_of(seat.left);
  }
}

// A client needs the inputs of those who drive something that it predicts, and no others.
void Server::capture_drivers() {
  for (std::uint32_t type = 0; type < schema_.types().size(); ++type) {
    if (schema_.types()[type].rules.prediction != RETCON_PREDICT_ALL) continue;
    const Table table = timeline_.view().table(type);
    for (const retcon_slot& slot : std::span(table.slots, *table.used)) {
      if (slot.entity == 0 || slot.controller < 0) continue;
      InputValue held{};
      layout_.copy_held(step_inputs_.row(slot.controller), held.data());
      std::uint32_t* row = captures_.occupy(sheets_.inputs(), slot.controller);
      *row++ = 1;
      for (const Lane& lane : layout_.lanes()) *row++ = lane.get(held.data());
    }
  }
}

}  // namespace retcon::core
