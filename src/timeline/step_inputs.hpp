#pragma once

#include <span>

#include "base/memory.hpp"
#include "base/types.hpp"
#include "schema/input_layout.hpp"

namespace retcon::core {

// One tick's inputs in server mode, where no machine keeps a table of everyone's.
class StepInputs {
 public:
  StepInputs(const InputLayout& layout, int players, retcon_tick start_tick, Memory& memory)
      : present(memory.take<bool>(players)),
        was_present(memory.take<bool>(players)),
        layout_(layout),
        start_tick_(start_tick),
        rows_(memory.take<InputWord>(std::uint64_t{1} * players * layout.words())) {}

  [[nodiscard]] InputWord* row(int player) const {
    return &rows_[std::size_t{1} * player * layout_.words()];
  }
  void clear(int player) const { std::fill_n(row(player), layout_.words(), 0); }

  void describe(Tick tick, retcon_step& step) const {
    step = {start_tick_ + tick,
            rows_.data(),
            present.data(),
            was_present.data(),
            layout_.stride_bytes(),
            static_cast<std::int32_t>(present.size()),
            false};
  }

  std::span<bool> present;
  std::span<bool> was_present;

 private:
  const InputLayout& layout_;
  retcon_tick start_tick_;
  std::span<InputWord> rows_;
};

}  // namespace retcon::core
