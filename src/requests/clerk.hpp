#pragma once

#include "base/seats.hpp"
#include "requests/counter.hpp"
#include "requests/pipeline.hpp"

namespace retcon::core {

// A server's side of requests. It takes each machine's in order, and has the client that is a
// target's authority agree to one before its own step is given it.
//
// That client's word counts only while the delegation lasts under which it was asked. So do its
// changes to the entity, which is why asking the next authority cannot apply a request twice.
class Clerk final : public Counter {
 public:
  struct Limits {
    int machines;         // that have players
    Tick patience_ticks;  // for a client's word, past a request's deadline
  };

  Clerk(const Schema& schema, const Seats& seats, Limits limits, Docket& docket, Outbox& outbox,
        Memory& memory);

  // Otherwise that machine's packets say nothing of requests.
  [[nodiscard]] bool serves(Machine machine) const { return machine + 1 < std::ssize(windows_); }
  void restart(Machine client);
  void read(BitReader& reader, Machine client, bool is_newest, Tick tick);
  // Decisions are in every packet, so that no state arrives before them.
  void write(BitWriter& writer, Machine client, bool has_room_for_referrals);
  [[nodiscard]] bool has_news(Machine client) const {
    return serves(client) && window_of(client).asked.has_unsent_decisions();
  }
  [[nodiscard]] bool owes(Machine client) const {
    return serves(client) && window_of(client).asked.has_unacked_decisions();
  }
  [[nodiscard]] std::int64_t limited() const { return limited_; }

  void board(int player, Tick tick, InputWord* input) override;
  void open(const World& world, const retcon_step& step, bool is_replay) override;
  void close(const World& world) override;

 private:
  // What has become of a window's first case.
  struct Progress {
    std::int64_t serial = -1;
    Machine owner = RETCON_NO_MACHINE;  // that it has been referred to
    std::int64_t referral = 0;
    std::uint32_t tenure = 0;
    Decision word;  // of that owner
  };

  struct Window {
    Decider asked;
    Asker referred;
    Progress progress;
  };

  // With neither, a case waits.
  struct Turn {
    std::optional<Decision> end;
    bool is_for_step = false;
  };

  [[nodiscard]] Window& window_of(Machine machine) const { return windows_[machine + 1]; }
  void take_cases(Machine machine, const World& world, const retcon_step& step);
  Turn consider(Progress& progress, std::int64_t serial, const Petition& petition,
                const World& world);
  [[nodiscard]] Turn await_word(const Decision& word, const Petition& petition, Tick tick) const;
  void decide(Machine machine, std::int64_t serial, const Decision& decision);

  const Seats& seats_;
  Tick patience_ticks_;
  std::span<Window> windows_;  // the server's own, then those of the clients with players
  std::int64_t limited_ = 0;
};

}  // namespace retcon::core
