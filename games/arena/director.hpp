// On a server or a peer: notices each death, and cuts a reel of it from the match's recording.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "arena/arena.hpp"
#include "arena/reel.hpp"
#include "retcon/match.hpp"

namespace arena {

class Director {
 public:
  // Makes a match keep what a reel needs.
  static void prepare(retcon::Options& options);

  // For the match on that machine. A peer cuts for its own player alone, as each has a recording.
  explicit Director(retcon::MachineId machine) : machine_(machine) {}

  // Give it all of that match's effects and receipts.
  void hear(const retcon::Effect& effect);
  void hear(const retcon::Receipt& receipt);
  // Call it after each update. Sends clients their reels, and returns one for a player who is here.
  std::optional<Reel> update(retcon::Match& match);
  // All of those, for a server with no player and nothing else to do with effects.
  void serve(retcon::Match& server);

 private:
  struct Seat {
    float behind_ms = 0;  // by this player's last beam, as nothing else is rewound
    std::optional<Kill> uncut;
    Reel sending;
    std::size_t sent_bytes = 0;
  };

  Seat* seat(int player);
  std::optional<Reel> cut(retcon::Match& match, Kill kill);

  retcon::MachineId machine_;
  std::array<Seat, max_players> seats_;
  int last_attacker_ = retcon::no_player;
  retcon::Tick next_piece_at_ = 0;
};

}  // namespace arena
