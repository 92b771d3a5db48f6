#pragma once

#include <span>

#include "requests/petition.hpp"
#include "timeline/local_inputs.hpp"

namespace retcon::core {

// The requests of this machine's players, from the call until the game has taken the answer.
class Outbox {
 public:
  enum class Stage : std::uint8_t { waiting, sent, ended, taken };

  struct Record {
    Petition petition;
    Decision decision;  // until it has ended, what the last step made of it
    Micros expires_us;  // if it is still waiting for a tick
    Stage stage;
    bool has_moved_target;  // a client's own step has applied it to an entity of its own
  };

  Outbox(const Schema& schema, const LocalInputs& local, retcon_tick start_tick, Memory& memory);

  [[nodiscard]] bool full() const { return end_ - first_ == RETCON_MAX_OPEN_REQUESTS; }
  // There is room, and its value has been settled.
  retcon_request_id add(Petition petition, Tick tick, Micros now_us);
  // Gives that player's oldest waiting request the tick of an input. Null if there is none.
  const Petition* stamp(int player, Tick tick);

  // So that ids go on from those of another outbox, before this one has any.
  [[nodiscard]] std::int64_t next_number() const { return end_; }
  void number_from(std::int64_t number) { origin_ = first_ = end_ = number; }

  // Null if it is too old.
  [[nodiscard]] Record* find(std::uint32_t number) const;
  template <class Call>
  void for_each_kept(Call call) const {
    for (std::int64_t number = std::max(origin_, end_ - kept); number < end_; ++number)
      call(at(number));
  }

  void end(std::uint32_t number, const Decision& decision);
  // Ends those whose decisions are of ticks before `final`.
  void end_decided(Tick final);
  void end_overdue(Tick tick, Micros now_us);
  void end_all(Tick tick);

  const retcon_answer* next_answer();
  const retcon_answer* answer(retcon_request_id id);
  [[nodiscard]] int pending(int player, std::uint32_t type) const;
  // The first tick in which the authority would take another.
  [[nodiscard]] Tick& ready(int player, std::uint32_t type) const {
    return ready_[local_.track_of(player) * schema_.requests().size() + type];
  }

 private:
  static constexpr std::int64_t kept = std::int64_t{2} * RETCON_MAX_OPEN_REQUESTS;

  [[nodiscard]] Record& at(std::int64_t number) const { return records_[number % kept]; }
  template <class Call>
  void for_each_open(Call call) const {
    for (std::int64_t number = first_; number < end_; ++number) {
      if (at(number).stage < Stage::ended) call(at(number));
    }
  }
  const retcon_answer* describe(const Record& record);

  const Schema& schema_;
  const LocalInputs& local_;
  retcon_tick start_tick_;
  std::span<Record> records_;
  std::span<Tick> ready_;
  std::int64_t origin_ = 0;
  std::int64_t first_ = 0;  // the oldest that has not been taken
  std::int64_t end_ = 0;
  Petition answered_;
  retcon_answer answer_{};
};

}  // namespace retcon::core
