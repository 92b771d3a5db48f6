#pragma once

#include <algorithm>
#include <span>

#include "base/memory.hpp"
#include "base/types.hpp"

namespace retcon::core {

inline Machine machine_of(const retcon_options& options, int player) {
  return options.player_machines != nullptr ? options.player_machines[player] : player;
}

// Which players sit at which machine, for any number of them.
class Seats {
 public:
  Seats(const retcon_options& options, Memory& memory)
      : machines_(memory.take<Machine>(options.players)),
        by_machine_(memory.take<int>(options.players)) {
    if (memory.failed()) return;
    for (int player = 0; player < options.players; ++player) {
      machines_[player] = machine_of(options, player);
      by_machine_[player] = player;
    }
    std::ranges::sort(by_machine_, {}, [&](int player) { return std::pair(at(player), player); });
  }

  [[nodiscard]] int players() const { return static_cast<int>(machines_.size()); }
  // RETCON_NO_MACHINE for RETCON_NO_PLAYER.
  [[nodiscard]] Machine at(int player) const {
    return player >= 0 ? machines_[player] : RETCON_NO_MACHINE;
  }
  // In order of id.
  [[nodiscard]] std::span<const int> players_at(Machine machine) const {
    const auto seat = [&](int player) { return at(player); };
    return {std::ranges::lower_bound(by_machine_, machine, {}, seat),
            std::ranges::upper_bound(by_machine_, machine, {}, seat)};
  }

 private:
  std::span<Machine> machines_;
  std::span<int> by_machine_;
};

}  // namespace retcon::core
