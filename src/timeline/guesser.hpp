#pragma once

#include "timeline/input_table.hpp"

namespace retcon::core {

// Stands in for an input that is not there.
class Guesser {
 public:
  Guesser(const retcon_game& game, const InputLayout& layout, retcon_tick start_tick)
      : layout_(layout), start_tick_(start_tick), context_(game.context), improve_(game.guess) {}

  [[nodiscard]] bool asks_game() const { return improve_ != nullptr; }

  // `last` is the player's input at `last_tick`.
  void guess(int player, const InputWord* last, Tick last_tick, Tick tick, InputWord* row) const {
    layout_.copy_held(last, row);
    if (asks_game()) [[unlikely]]
      ask_game(player, last_tick, tick, row);
  }

 private:
  [[gnu::noinline]] void ask_game(int player, Tick last_tick, Tick tick, InputWord* row) const {
    InputValue guess{};
    layout_.copy_declared(row, guess.data());
    const Tick age_ticks = std::clamp<Tick>(tick - last_tick, 1, INT32_MAX);
    improve_(context_, player, start_tick_ + tick, static_cast<std::int32_t>(age_ticks),
             guess.data());
    layout_.copy_declared(guess.data(), row);
  }

  const InputLayout& layout_;
  retcon_tick start_tick_;
  void* context_;
  decltype(retcon_game::guess) improve_;
};

}  // namespace retcon::core
