#include "timeline/shared_inputs.hpp"

namespace retcon::core {
namespace {

constexpr std::array<bool, RETCON_MAX_PLAYERS> nobody{};

}  // namespace

SharedInputs::SharedInputs(const retcon_game& game, retcon_tick start_tick, InputTable& inputs,
                           FieldLog* fields, EventQueue& events, Memory& memory)
    : inputs_(inputs),
      fields_(fields),
      events_(events),
      guesser_(game, inputs.layout(), start_tick),
      hashes_(inputs.capacity_ticks(), memory),
      start_tick_(start_tick),
      context_(game.context),
      confirmed_(game.confirmed) {}

void SharedInputs::prepare(Tick tick, retcon_step& step) {
  if (tick >= inputs_.complete() || inputs_.has_absences()) guess_missing(tick);
  describe_step(tick, step);
  inputs_.set_stepped(tick + 1);
}

void SharedInputs::guess_missing(Tick tick) {
  const std::span tracks = inputs_.tracks();
  for (const InputTrack& track : tracks) {
    if (tick < track.frontier()) continue;
    if (track.ended() || track.is_in_gap()) [[unlikely]] {
      std::fill_n(track.at(tick), inputs_.layout().words(), 0);
    } else {
      const Tick last = track.frontier() - 1;
      guesser_.guess(static_cast<int>(&track - tracks.data()), track.at(last), last, tick,
                     track.at(tick));
    }
  }
}

void SharedInputs::describe_step(Tick tick, retcon_step& step) {
  step.inputs = inputs_.track(0).at(tick);
  step.tick = start_tick_ + tick;
  if (tick < unchanged_from_ || inputs_.has_absences()) [[unlikely]]
    describe_presence(tick, step);
}

void SharedInputs::describe_presence(Tick tick, retcon_step& step) {
  for (int player = 0; player < inputs_.players(); ++player) {
    present_[player] = inputs_.track(player).is_present(tick);
    was_present_[player] = inputs_.track(player).is_present(tick - 1);
  }
  unchanged_from_ = tick > 0 ? 1 : never;
  step.present = present_.data();
  step.was_present = tick > 0 ? was_present_.data() : nobody.data();
  step.input_stride = inputs_.layout().stride_bytes();
  step.players = inputs_.players();
}

void SharedInputs::finalise(const History& history, const World& after, Tick tick,
                            retcon_step& step, bool is_last) {
  hashes_.append(history.hash(after, tick + 1), is_last);
  inputs_.set_final(tick + 1);
  if (inputs_.has_absences()) [[unlikely]]
    announce_presence(tick);
  if (confirmed_ == nullptr) return;
  describe_step(tick, step);
  step.ends_match = is_last;
  confirmed_(context_, &after, &step, hashes_.last_hash());
}

void SharedInputs::announce_presence(Tick tick) {
  if (tick < announced_) return;
  announced_ = tick + 1;
  for (int player = 0; player < inputs_.players(); ++player) {
    const InputTrack& track = inputs_.track(player);
    const bool was_present = tick > 0 ? track.is_present(tick - 1) : !latecomers_.has(player);
    if (track.is_present(tick) == was_present) continue;
    was_present ? events_.raise_left(player, tick) : events_.raise_joined(player, tick);
  }
}

void SharedInputs::go_on_from(Tick tick, std::uint64_t chain, std::uint64_t hash) {
  hashes_.restart(tick, chain, hash);
  inputs_.set_stepped(tick);
  inputs_.clear_first_wrong();
  unchanged_from_ = never;
}

}  // namespace retcon::core
