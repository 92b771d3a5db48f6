#pragma once

#include <array>

#include "base/event_queue.hpp"
#include "timeline/hash_log.hpp"
#include "timeline/history.hpp"
#include "timeline/input_table.hpp"

namespace retcon::core {

// Runs ahead on guesses, goes back when one proves wrong, and makes ticks final.
//
// Its owner decides when a new tick may run. The timeline answers with requests, one at a time,
// and the same loop serves first runs and replays:
//
//   final() <= live state <= head()
class Timeline {
 public:
  struct Limits {
    retcon_tick start_tick;
    Tick end_tick;
    int max_prediction_ticks;
    int max_steps_per_update;
  };

  struct Counts {
    std::int64_t rollbacks = 0;
    std::int64_t resimulated_ticks = 0;
    int deepest_rollback_ticks = 0;
    int last_rollback_ticks = 0;
  };

  Timeline(const retcon_game& game, const Limits& limits, InputTable& inputs, EventQueue& events,
           Memory& memory);
  Timeline(const Timeline&) = delete;

  void set_up_world();
  void release_saves() { history_.release_saves(); }

  void begin_update() {
    steps_left_ = limits_.max_steps_per_update;
    counts_.last_rollback_ticks = 0;
  }
  // Completes the previous request and returns the next. Null when the head is reached, the
  // update's steps are spent, or a save has failed.
  const retcon_request* next_request();

  // Once next_request has returned null: whether this update can take another tick.
  [[nodiscard]] bool has_room() const { return steps_left_ > 0 && head_ < end_tick_; }
  [[nodiscard]] bool at_prediction_limit() const {
    return head_ - inputs_.complete() >= limits_.max_prediction_ticks;
  }
  // The players whose input the head waits for at that limit.
  [[nodiscard]] IdSet awaited() const;
  // Returns the first request for it.
  const retcon_request* add_tick();

  [[nodiscard]] Tick head() const { return head_; }
  [[nodiscard]] Tick final() const { return hashes_.size(); }
  // The head has reached the match's end, which a rollback may still move.
  [[nodiscard]] bool at_end() const { return head_ == end_tick_; }
  [[nodiscard]] bool over() const { return final() == end_tick_; }
  [[nodiscard]] const Message& failure() const { return failure_; }

  [[nodiscard]] bool view_held() const { return view_held_; }
  [[nodiscard]] const World& view() const { return view_held_ ? held_view_ : history_.live(); }
  [[nodiscard]] const HashLog& hashes() const { return hashes_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  // Returns a request if the game has a part in it.
  const retcon_request* save_live_state();
  [[gnu::noinline]] const retcon_request* roll_back(Tick tick);
  const retcon_request* step();
  void complete_step();
  void guess_missing(Tick tick);
  void describe_step(Tick tick);
  void finalise();
  [[gnu::noinline]] void announce_leavers(Tick tick);
  const retcon_request* issue(retcon_request_kind kind, retcon_save* save);

  retcon_game game_;  // for its callbacks: the arrays that it points to are gone
  Limits limits_;
  InputTable& inputs_;
  EventQueue& events_;
  EntityLayout entity_layout_;
  History history_;
  HashLog hashes_;
  World held_view_;

  Tick live_ = 0;
  Tick head_ = 0;
  Tick ever_run_ = 0;
  Tick end_tick_;
  int steps_left_ = 0;
  bool view_held_ = false;

  retcon_request_kind pending_ = 0;
  retcon_request request_{};
  retcon_step step_{};
  std::array<bool, RETCON_MAX_PLAYERS> present_{};
  Counts counts_;
  Message failure_;
};

}  // namespace retcon::core
