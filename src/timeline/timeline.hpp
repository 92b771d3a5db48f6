#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/event_queue.hpp"
#include "timeline/history.hpp"
#include "timeline/rollback_listener.hpp"

namespace retcon::core {

struct TimelineLimits {
  retcon_tick start_tick;
  Tick end_tick;
  int max_prediction_ticks;
  int max_steps_per_update;
  bool forced = false;  // it rolls back by choice, so the history must never fill
  bool may_replay_final = false;
};

// Runs ahead on guesses, goes back when one proves wrong, and makes ticks final.
//
// Its owner decides when a new tick may run. The timeline answers with tasks, one at a time,
// and the same loop serves first runs and replays:
//
//   final() <= live state <= head()
//
// What is guessed is the Source's business. A peer's guesses inputs, a client's guesses states, and
// a server's is never wrong. It has:
//
//   Tick complete()      the newest state that can no longer prove wrong
//   Tick first_wrong()   the state to go back to, or `never`
//   void prepare(tick, step)                 fills in the inputs
//   void stepped(history, tick, step, is_replay)   state `tick` has just been made
//   bool needs_opaque(tick)                  that state's opaque save, even if it is final at once
//   void restored(history, tick)             the timeline has gone back
//   void finalise(history, tick, step, is_live, is_last)
template <class Source>
class Timeline {
 public:
  Timeline(const retcon_game& game, const EntityLayout& layout, const TimelineLimits& limits,
           Source source, RollbackListener& listener, EventQueue& events, Memory& memory)
      : source_(std::forward<Source>(source)),
        limits_(limits),
        listener_(listener),
        events_(events),
        history_(game, layout, limits.max_prediction_ticks, limits.forced, memory),
        end_tick_(limits.end_tick),
        reach_ticks_(limits.max_prediction_ticks) {
    if (limits.max_steps_per_update < limits.max_prediction_ticks || history_.may_fill() ||
        limits.may_replay_final) {
      held_view_ = take_world(layout, memory);
    }
    task_.world = &history_.live();
    task_.step = &step_;
  }
  Timeline(const Timeline&) = delete;

  void begin_update() {
    steps_left_ = limits_.max_steps_per_update;
    last_rollback_ticks_ = 0;
  }
  // Completes the previous task and returns the next. Null when the head is reached, the
  // update's steps are spent, the history is full, or a save has failed.
  const retcon_task* next_task();

  // Once next_task has returned null: whether this update can take another tick.
  [[nodiscard]] bool has_room() const { return steps_left_ > 0 && head_ < end_tick_; }
  [[nodiscard]] bool at_prediction_limit() const {
    return head_ - source_.complete() >= reach_ticks_;
  }
  // How far the head may be past what is complete. It is less while the history is full.
  [[nodiscard]] int reach_ticks() const { return reach_ticks_; }
  // No step can run, even in a replay, until more ticks are final.
  [[nodiscard]] bool history_full() const { return history_full_; }
  // Brings the head back to the live state.
  void abandon_replay() {
    head_ = live_;
    view_held_ = false;
  }
  // Returns the first task for it.
  const retcon_task* add_tick();
  // The live entities and regions have been made into state `tick` from outside. Returns a task if
  // the game has an opaque part to load. After that, call `end_load` and one of the next two.
  const retcon_task* begin_load(Tick tick, const retcon_save& save) {
    loading_ = tick;
    loaded_save_ = save;
    load_task_ = {RETCON_TASK_LOAD, limits_.start_tick + tick, &loaded_save_};
    return history_.has_opaque() ? &load_task_ : nullptr;
  }
  [[nodiscard]] bool is_loading() const { return loading_ != never; }
  // Returns that tick.
  Tick end_load() {
    history_.reset(loading_);
    return std::exchange(loading_, never);
  }
  // The live state is state `tick`, and all before it is forgotten.
  void jump(Tick tick) {
    origin_ = final_ = live_ = head_ = tick;
    view_held_ = false;
    history_.forget();
  }
  // As `jump`, for a final state, from which the ticks up to the head are stepped again.
  void replay_from(Tick tick) {
    final_ = live_ = tick;
    end_tick_ = limits_.end_tick;
    history_.forget();
  }
  // Keeps the live entities on show until the head is reached again.
  void hold_view() {
    if (std::exchange(view_held_, true)) return;
    std::memcpy(held_view_.block, history_.live().block, held_view_.layout->block_bytes());
  }
  // For a playback, whose steps after a seek are no replays.
  void forget_steps() { ever_run_ = 0; }

  [[nodiscard]] Tick head() const { return head_; }
  [[nodiscard]] Tick final() const { return final_; }
  [[nodiscard]] bool replaying() const { return live_ < head_; }
  // The head has reached the match's end, which a rollback may still move.
  [[nodiscard]] bool at_end() const { return head_ == end_tick_; }
  [[nodiscard]] bool over() const { return final_ == end_tick_; }
  [[nodiscard]] const Message& failure() const { return failure_; }

  [[nodiscard]] bool view_held() const { return view_held_; }
  [[nodiscard]] const World& view() const { return view_held_ ? held_view_ : history_.live(); }
  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] Source& source() { return source_; }
  [[nodiscard]] const Source& source() const { return source_; }

  void add_to(retcon_stats& stats, bool running) const {
    stats.tick = stats.consensus_tick = limits_.start_tick + head_;
    stats.view_held = view_held_;
    stats.history_bytes = static_cast<std::int64_t>(history_.memory_bytes());
    stats.rollbacks = rollbacks_;
    stats.replayed_ticks = resimulated_ticks_;
    stats.deepest_rollback_ticks = deepest_rollback_ticks_;
    stats.last_rollback_ticks = running ? last_rollback_ticks_ : 0;
  }

 private:
  // Returns a task if the game has a part in it.
  const retcon_task* save_live_state();
  [[gnu::noinline]] const retcon_task* roll_back(Tick tick);
  [[gnu::noinline]] bool make_room();
  const retcon_task* step();
  void complete_step();
  const retcon_task* issue(retcon_task_kind kind, retcon_save* save);

  Source source_;
  TimelineLimits limits_;
  RollbackListener& listener_;
  EventQueue& events_;
  History history_;
  World held_view_;

  Tick origin_ = 0;  // a state that no step made, and so none has saved
  Tick final_ = 0;
  Tick live_ = 0;
  Tick head_ = 0;
  Tick ever_run_ = 0;
  Tick end_tick_;
  int reach_ticks_;
  int steps_left_ = 0;
  bool history_full_ = false;
  bool view_held_ = false;

  retcon_task_kind pending_ = 0;
  retcon_task task_{};
  retcon_step step_{};
  std::int64_t rollbacks_ = 0;
  std::int64_t resimulated_ticks_ = 0;
  int deepest_rollback_ticks_ = 0;
  int last_rollback_ticks_ = 0;
  Message failure_;

  Tick loading_ = never;
  retcon_task load_task_{};
  retcon_save loaded_save_{};
};

template <class Source>
const retcon_task* Timeline<Source>::next_task() {
  const retcon_task_kind completed = std::exchange(pending_, 0);
  if (completed == RETCON_TASK_STEP) {
    complete_step();
    if (const retcon_task* save = save_live_state()) return save;
  } else if (completed == RETCON_TASK_SAVE) {
    failure_ = history_.end_opaque_save(live_);
  }
  if (!failure_.empty()) [[unlikely]] {
    steps_left_ = 0;
    return nullptr;
  }

  const Tick wrong = source_.first_wrong();
  while (final_ < source_.complete() && final_ < live_ && final_ < wrong) {
    const Tick tick = final_++;
    source_.finalise(history_, tick, step_, final_ == live_, over());
  }
  if (wrong < live_) {
    if (const retcon_task* load = roll_back(wrong)) return load;
  }
  if (history_.has_regions()) [[unlikely]] {
    if (!make_room()) return nullptr;
  }

  if (live_ == head_) {
    view_held_ = false;
    return nullptr;
  }
  return steps_left_ > 0 ? step() : nullptr;
}

template <class Source>
const retcon_task* Timeline<Source>::add_tick() {
  if (head_++ == origin_) [[unlikely]] {
    if (const retcon_task* save = save_live_state()) return save;
  }
  return step();
}

// A state is saved only if the tick after it may be run on a guess.
template <class Source>
const retcon_task* Timeline<Source>::save_live_state() {
  const bool may_return = live_ >= source_.complete() && limits_.max_prediction_ticks > 0;
  if (may_return) history_.save(live_);
  if (!history_.has_opaque()) return nullptr;
  if (!may_return && !history_.hashes_opaque_bytes() && !source_.needs_opaque(live_))
    return nullptr;
  return issue(RETCON_TASK_SAVE, history_.begin_opaque_save(live_));
}

template <class Source>
const retcon_task* Timeline<Source>::roll_back(Tick tick) {
  const auto depth = static_cast<int>(head_ - tick);
  ++rollbacks_;
  last_rollback_ticks_ = depth;
  deepest_rollback_ticks_ = std::max(deepest_rollback_ticks_, depth);
  if (held_view_.block != nullptr && !view_held_) {
    // Only the replay shows whether the history will fill.
    if (depth > steps_left_ || history_.may_fill()) hold_view();
    if (depth > steps_left_) {
      events_.raise({.kind = RETCON_EVENT_REPLAY_SPREAD, .tick = tick, .value = depth},
                    Message("a replay of %d steps is spread over several updates", depth));
    }
  }

  live_ = tick;
  end_tick_ = limits_.end_tick;
  history_.restore(tick);
  source_.restored(history_, tick);
  listener_.roll_back(tick);
  return history_.has_opaque() ? issue(RETCON_TASK_LOAD, history_.opaque_save(tick)) : nullptr;
}

template <class Source>
bool Timeline<Source>::make_room() {
  history_full_ = !history_.make_room(final_, live_, events_);
  reach_ticks_ = history_full_ ? static_cast<int>(live_ - final_) : limits_.max_prediction_ticks;
  if (live_ == head_) view_held_ = false;
  return !history_full_;
}

template <class Source>
const retcon_task* Timeline<Source>::step() {
  source_.prepare(live_, step_);
  step_.ends_match = false;
  history_.live().tick = live_;
  task_.replay = live_ < ever_run_;
  resimulated_ticks_ += task_.replay ? 1 : 0;
  --steps_left_;
  return issue(RETCON_TASK_STEP, nullptr);
}

template <class Source>
void Timeline<Source>::complete_step() {
  ever_run_ = std::max(ever_run_, ++live_);
  source_.stepped(history_, live_, step_, task_.replay);
  if (step_.ends_match) head_ = end_tick_ = live_;
  history_.note_live(live_);
}

template <class Source>
const retcon_task* Timeline<Source>::issue(retcon_task_kind kind, retcon_save* save) {
  task_.kind = pending_ = kind;
  task_.tick = limits_.start_tick + live_;
  task_.save = save;
  return &task_;
}

}  // namespace retcon::core
