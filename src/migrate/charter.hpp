#pragma once

#include "base/memory.hpp"

namespace retcon::core {

// A game and its options, with all that they point to, for building a match long after creation.
class Charter {
 public:
  // Both have passed their checks.
  Charter(const retcon_game& game, const retcon_options& options, Memory& memory);

  [[nodiscard]] const retcon_game& game() const { return game_; }
  // For that machine, which records nothing.
  [[nodiscard]] retcon_options options_for(retcon_machine machine) const;
  // The same for a match in server mode that starts at `tick`, and ends when the first would have.
  [[nodiscard]] retcon_options options_for(retcon_machine machine, retcon_tick tick) const;

 private:
  retcon_game game_;
  retcon_options options_;
};

}  // namespace retcon::core
