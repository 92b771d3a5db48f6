#pragma once

#include <span>

#include "base/seats.hpp"
#include "link/mail.hpp"
#include "rewind/cadence.hpp"
#include "rewind/hindsight.hpp"
#include "rewind/referee.hpp"
#include "rewind/volley.hpp"
#include "view/glide.hpp"

namespace retcon::core {

// Takes the players' claims of what they saw, on the server: it limits their rate, has their shots
// judged, and sends the receipts.
class Umpire final : public Past {
 public:
  // The shooting of one machine's players.
  class Stand {
   public:
    // The last two are null for the server's own machine.
    Stand(Umpire& umpire, Machine machine, const Feed* feed, Mail* receipts, Memory& memory);
    Stand(const Stand&) = delete;
    void clear();

    [[nodiscard]] std::span<const SightLog> logs() const { return logs_; }
    // While a budget is short, receipts go without their poses and contact.
    void set_terse(bool terse) { is_terse_ = terse; }
    [[nodiscard]] ShotIntake& shots() { return shots_; }

   private:
    friend class Umpire;

    std::span<const int> players_;
    const Feed* feed_;
    Mail* receipts_;
    std::span<SightLog> logs_;
    std::span<Cadence> cadences_;
    ShotIntake shots_;
    bool is_terse_ = false;
  };

  struct Limits {
    int shots_per_second;
    Tick grace_ticks;
    Tick prediction_ticks;
    int every_ticks;
  };

  Umpire(const retcon_game& game, const Schema& schema, const Seats& seats,
         const Captures& captures, const Sampler& sampler, const Glide& glide, Referee& referee,
         Limits limits, Memory& memory);

  [[nodiscard]] Hindsight& hindsight() { return hindsight_; }
  void set_time(Micros now_us) { now_us_ = now_us; }
  // Judges the shots that are due at `tick`. Once the match is over, no hook is called.
  void judge(Stand& stand, World& world, Tick tick, std::span<const bool> present, bool is_over);

  [[nodiscard]] std::int64_t refused_shots() const { return refused_shots_; }
  [[nodiscard]] std::int64_t unsent_receipts() const { return unsent_receipts_; }

  [[nodiscard]] bool has_history() const override { return true; }
  Ruling look(Vantage& vantage, Tick tick) override;
  const BoxTree* index(const Vantage& vantage, const Table& present, std::uint32_t type) override;
  bool recall(const Vantage& vantage, const Table& present, std::uint32_t type, std::uint32_t slot,
              std::byte* out, Remarks& remarks) override;
  bool file(const World& world, const retcon_receipt& receipt) override;

 private:
  struct Shooter {
    Stand* stand = nullptr;
    int track = 0;
  };

  // Null for anything but a player.
  [[nodiscard]] const Shooter* shooter(int player) const {
    return player >= 0 && player < std::ssize(shooters_) ? &shooters_[player] : nullptr;
  }
  // A player on this machine saw that type between the last two states, which are still here.
  [[nodiscard]] bool is_on_own_screen(const Vantage& vantage, std::uint32_t type) const;
  [[nodiscard]] retcon_receipt clients_copy(const Stand& stand, const World& world,
                                            retcon_receipt receipt) const;
  void judge_one(Stand& stand, const NumberedShot& sent, World& world, bool is_present,
                 bool is_over);

  const Schema& schema_;
  const Seats& seats_;
  const Glide& glide_;
  Referee& referee_;
  Limits limits_;
  void* context_;
  decltype(retcon_game::shot) hook_;
  Hindsight hindsight_;
  std::span<Shooter> shooters_;
  SlipCodec codec_;
  Micros now_us_ = 0;

  Testimony input_testimony_;
  Testimony shot_testimony_;
  int judged_player_ = RETCON_NO_PLAYER;  // whose shot is being judged
  bool is_answered_ = false;
  std::int64_t refused_shots_ = 0;
  std::int64_t unsent_receipts_ = 0;
};

}  // namespace retcon::core
