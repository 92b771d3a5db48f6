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
  if (tick >= inputs_.complete() || !inputs_.ended().empty()) guess_missing(tick);
  describe_step(tick, step);
  inputs_.set_stepped(tick + 1);
}

void SharedInputs::guess_missing(Tick tick) {
  const int players = inputs_.players();
  for (int player = 0; player < players; ++player) {
    const InputTrack& track = inputs_.track(player);
    const Tick last = track.frontier() - 1;
    if (tick <= last) continue;
    if (track.ended()) {
      std::fill_n(track.at(tick), inputs_.layout().words(), 0);
    } else {
      guesser_.guess(player, track.at(last), last, tick, track.at(tick));
    }
  }
}

void SharedInputs::describe_step(Tick tick, retcon_step& step) {
  step.tick = start_tick_ + tick;
  step.inputs = inputs_.track(0).at(tick);
  step.was_present = was_present_.data();
  if (tick == 0 || !inputs_.ended().empty()) describe_presence(tick, step);
}

void SharedInputs::describe_presence(Tick tick, retcon_step& step) {
  for (int player = 0; player < inputs_.players(); ++player) {
    const Tick end = inputs_.track(player).ended() ? inputs_.frontier(player) : never;
    present_[player] = tick < end;
    was_present_[player] = tick <= end;
  }
  step.present = present_.data();
  if (tick == 0) step.was_present = nobody.data();
  step.input_stride = inputs_.layout().stride_bytes();
  step.players = inputs_.players();
}

void SharedInputs::finalise(const History& history, Tick tick, retcon_step& step, bool is_live,
                            bool is_last) {
  hashes_.append(history.hash(tick + 1, is_live), is_last);
  inputs_.set_final(tick + 1);
  if (!inputs_.ended().empty()) announce_leavers(tick);
  if (confirmed_ != nullptr) {
    const World after = history.world(tick + 1, is_live);
    describe_step(tick, step);
    step.ends_match = is_last;
    confirmed_(context_, &after, &step, hashes_.last_hash());
  }
}

void SharedInputs::announce_leavers(Tick tick) {
  for (const int player : inputs_.ended()) {
    if (inputs_.frontier(player) == tick) events_.raise_left(player, tick);
  }
}

}  // namespace retcon::core
