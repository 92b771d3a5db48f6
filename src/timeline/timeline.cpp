#include "timeline/timeline.hpp"

#include <cstring>
#include <utility>

namespace retcon::core {

Timeline::Timeline(const retcon_game& game, const Limits& limits, InputTable& inputs,
                   EventQueue& events, Memory& memory)
    : game_(game),
      limits_(limits),
      inputs_(inputs),
      events_(events),
      entity_layout_(game, memory),
      history_(game, entity_layout_, limits.max_prediction_ticks, memory),
      hashes_(inputs.capacity_ticks(), memory),
      end_tick_(limits.end_tick) {
  if (limits.max_steps_per_update < limits.max_prediction_ticks) {
    held_view_ = {&entity_layout_, memory.take<std::byte>(entity_layout_.block_bytes()).data()};
  }
  present_.fill(true);
  step_.present = present_.data();
  step_.input_stride = static_cast<std::uint32_t>(inputs.layout().words() * sizeof(InputWord));
  step_.players = inputs.players();
  request_.world = &history_.live();
  request_.step = &step_;
}

void Timeline::set_up_world() {
  if (game_.setup != nullptr) game_.setup(game_.context, &history_.live(), inputs_.players());
}

const retcon_request* Timeline::next_request() {
  const retcon_request_kind completed = std::exchange(pending_, 0);
  if (completed == RETCON_REQUEST_STEP) {
    complete_step();
    if (const retcon_request* save = save_live_state()) return save;
  } else if (completed == RETCON_REQUEST_SAVE) {
    failure_ = history_.end_opaque_save(live_);
  }
  if (!failure_.empty()) [[unlikely]] {
    steps_left_ = 0;
    return nullptr;
  }

  const Tick wrong = inputs_.first_wrong();
  while (final() < inputs_.complete() && final() < live_ && final() < wrong) finalise();
  if (wrong < live_) {
    if (const retcon_request* load = roll_back(wrong)) return load;
  }

  if (live_ == head_) {
    view_held_ = false;
    return nullptr;
  }
  return steps_left_ > 0 ? step() : nullptr;
}

const retcon_request* Timeline::add_tick() {
  if (head_++ == 0) [[unlikely]] {
    if (const retcon_request* save = save_live_state()) return save;
  }
  return step();
}

IdSet Timeline::awaited() const {
  IdSet players;
  for (const int player : inputs_.playing()) {
    if (head_ - inputs_.frontier(player) >= limits_.max_prediction_ticks) players.add(player);
  }
  return players;
}

// A state is saved only if the tick after it may be run on a guess.
const retcon_request* Timeline::save_live_state() {
  const bool may_return = live_ >= inputs_.complete() && limits_.max_prediction_ticks > 0;
  if (may_return) history_.save(live_);
  if (may_return ? !history_.has_opaque() : !history_.hashes_opaque_bytes()) return nullptr;
  return issue(RETCON_REQUEST_SAVE, history_.begin_opaque_save(live_));
}

const retcon_request* Timeline::roll_back(Tick tick) {
  const auto depth = static_cast<int>(head_ - tick);
  ++counts_.rollbacks;
  counts_.last_rollback_ticks = depth;
  counts_.deepest_rollback_ticks = std::max(counts_.deepest_rollback_ticks, depth);
  if (depth > steps_left_ && !view_held_ && held_view_.block != nullptr) {
    std::memcpy(held_view_.block, history_.live().block, entity_layout_.block_bytes());
    view_held_ = true;
    events_.raise({.kind = RETCON_EVENT_REPLAY_SPREAD, .tick = tick, .value = depth},
                  Message("a replay of %d steps is spread over several updates", depth));
  }

  live_ = tick;
  end_tick_ = limits_.end_tick;
  inputs_.set_stepped(tick);
  inputs_.clear_first_wrong();
  history_.restore(tick);
  return history_.has_opaque() ? issue(RETCON_REQUEST_LOAD, history_.opaque_save(tick)) : nullptr;
}

const retcon_request* Timeline::step() {
  if (live_ >= inputs_.complete() || !inputs_.ended().empty()) guess_missing(live_);
  describe_step(live_);
  step_.ends_match = false;
  request_.replay = live_ < ever_run_;
  counts_.resimulated_ticks += request_.replay ? 1 : 0;
  --steps_left_;
  inputs_.set_stepped(live_ + 1);
  return issue(RETCON_REQUEST_STEP, nullptr);
}

void Timeline::complete_step() {
  ever_run_ = std::max(ever_run_, ++live_);
  if (step_.ends_match) head_ = end_tick_ = live_;
  history_.note_live(live_);
}

void Timeline::guess_missing(Tick tick) {
  const InputLayout& layout = inputs_.layout();
  for (int player = 0; player < inputs_.players(); ++player) {
    const InputTrack& track = inputs_.track(player);
    const Tick frontier = track.frontier();
    if (tick < frontier) continue;
    InputWord* row = track.at(tick);
    if (track.ended()) {
      std::fill_n(row, layout.words(), 0);
      continue;
    }
    layout.copy_held(track.at(frontier - 1), row);
    if (game_.guess != nullptr) {
      InputValue guess{};
      layout.copy_declared(row, guess.data());
      game_.guess(game_.context, player, limits_.start_tick + tick,
                  static_cast<std::int32_t>(tick - frontier + 1), guess.data());
      layout.copy_declared(guess.data(), row);
    }
  }
}

void Timeline::describe_step(Tick tick) {
  step_.tick = limits_.start_tick + tick;
  step_.inputs = inputs_.track(0).at(tick);
  for (const int player : inputs_.ended()) present_[player] = tick < inputs_.frontier(player);
}

void Timeline::finalise() {
  const Tick tick = final();
  const bool is_live = tick + 1 == live_;
  hashes_.append(history_.hash(tick + 1, is_live), tick + 1 == end_tick_);
  inputs_.set_final(tick + 1);
  if (!inputs_.ended().empty()) announce_leavers(tick);
  if (game_.confirmed != nullptr) {
    const World after = history_.world(tick + 1, is_live);
    describe_step(tick);
    step_.ends_match = over();
    game_.confirmed(game_.context, &after, &step_, hashes_.last_hash());
  }
}

void Timeline::announce_leavers(Tick tick) {
  for (const int player : inputs_.ended()) {
    if (inputs_.frontier(player) == tick) events_.raise_left(player, tick);
  }
}

const retcon_request* Timeline::issue(retcon_request_kind kind, retcon_save* save) {
  request_.kind = pending_ = kind;
  request_.tick = limits_.start_tick + live_;
  request_.save = save;
  return &request_;
}

}  // namespace retcon::core
