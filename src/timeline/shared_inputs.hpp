#pragma once

#include <array>

#include "timeline/field_log.hpp"
#include "timeline/guesser.hpp"
#include "timeline/hash_log.hpp"
#include "timeline/history.hpp"

namespace retcon::core {

// A timeline's source where every machine gets every input: a tick is final once all are here.
class SharedInputs {
 public:
  // `fields` is null if no field needs settling.
  SharedInputs(const retcon_game& game, retcon_tick start_tick, InputTable& inputs,
               FieldLog* fields, EventQueue& events, Memory& memory);

  [[nodiscard]] Tick complete() const { return inputs_.complete(); }
  [[nodiscard]] Tick first_wrong() const { return inputs_.first_wrong(); }

  void prepare(Tick tick, retcon_step& step);
  void stepped(History& history, Tick tick, retcon_step& /*step*/, bool /*is_replay*/) {
    if (fields_ != nullptr) fields_->settle(history.live(), tick);
  }
  void restored(History& /*history*/, Tick tick) {
    inputs_.set_stepped(tick);
    inputs_.clear_first_wrong();
  }
  // `after` is what that tick made.
  void finalise(const History& history, const World& after, Tick tick, retcon_step& step,
                bool is_last);

  // Nobody waits for these at the start, so their absence is no news.
  void expect_late(IdSet players) { latecomers_ = players; }
  // That state has come from another machine.
  void go_on_from(Tick tick, std::uint64_t chain, std::uint64_t hash);

  [[nodiscard]] const HashLog& hashes() const { return hashes_; }

 protected:
  void describe_step(Tick tick, retcon_step& step);

 private:
  void guess_missing(Tick tick);
  [[gnu::noinline]] void describe_presence(Tick tick, retcon_step& step);
  [[gnu::noinline]] void announce_presence(Tick tick);

  InputTable& inputs_;
  FieldLog* fields_;
  EventQueue& events_;
  Guesser guesser_;
  HashLog hashes_;
  IdSet latecomers_;
  Tick announced_ = 0;
  Tick unchanged_from_ = never;  // the step says who is there in those ticks, if nobody is absent
  retcon_tick start_tick_;
  void* context_;
  decltype(retcon_game::confirmed) confirmed_;
  std::array<bool, RETCON_MAX_PLAYERS> present_{};
  std::array<bool, RETCON_MAX_PLAYERS> was_present_{};
};

}  // namespace retcon::core
