#include "timeline/input_table.hpp"

#include <bit>

namespace retcon::core {

InputTable::InputTable(const InputLayout& layout, int players, Tick backlog_ticks, Memory& memory)
    : layout_(layout),
      players_(players),
      row_words_(players * layout.words()),
      tick_mask_(
          static_cast<Tick>(std::bit_ceil<std::uint64_t>(max_ahead_ticks + backlog_ticks + 2)) - 1),
      rows_(memory.take<InputWord>(capacity_ticks() * row_words_)) {}

void InputTable::append(int player, const InputWord* input) {
  Stream& stream = streams_[player];
  const Tick tick = stream.frontier;
  if (tick >= final_ + max_ahead_ticks) return;

  InputWord* row = at(tick, player);
  if (tick < stepped_ && tick < first_wrong_ && !layout_.equal(row, input)) first_wrong_ = tick;
  if (!layout_.equal(at(tick - 1, player), input)) stream.last_change = tick;
  layout_.copy_declared(input, row);
  ++stream.frontier;
  if (tick == complete_) find_complete();
}

void InputTable::end(int player) {
  ended_.add(player);
  // Those ticks were stepped with the player present, whatever its input was guessed to be.
  if (frontier(player) < stepped_) first_wrong_ = std::min(first_wrong_, frontier(player));
  find_complete();
}

void InputTable::find_complete() {
  if (playing().empty()) {
    for (const int player : ended_) complete_ = std::max(complete_, frontier(player));
    return;
  }
  complete_ = never;
  for (const int player : playing()) complete_ = std::min(complete_, frontier(player));
}

}  // namespace retcon::core
