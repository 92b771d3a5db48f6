// The instructions that lead a reader through the blocks of one packet. Each but the last two moves
// on to the block after those that it covers.
#pragma once

#include "snapshot/block_codec.hpp"

namespace retcon::core {

// Each is written as that many zeros and a one; the last needs no one.
enum class Op : std::uint8_t {
  coded,      // a block follows
  baselines,  // the ages that later blocks are coded against
  idle,       // some blocks are as in the newest baseline
  end,
  jump,  // to a block
  empty  // some blocks show nothing
};

// Bit n stands for the snapshot n before this one.
using Ages = std::uint64_t;

// 64 if there is none.
constexpr int newest_of(Ages ages) { return std::countr_zero(ages); }
constexpr bool has_all_baselines(Ages ages) {
  for (int i = 1; i < used_baselines; ++i) ages &= ages - 1;
  return ages != 0;
}

inline void write_op(BitWriter& writer, Op op) {
  const auto zeros = static_cast<int>(op);
  writer.write(op == Op::empty ? 0 : 1U << zeros, op == Op::empty ? zeros : zeros + 1);
}
inline Op read_op(BitReader& reader) {
  return static_cast<Op>(reader.read_zeros(static_cast<int>(Op::empty)));
}

inline void write_ages(BitWriter& writer, Ages ages) {
  int previous = 0;
  for (const int age : IdSet(ages)) {
    writer.flag(true);
    writer.write_gamma(age - previous - 1);
    previous = age;
  }
  writer.flag(false);
}

inline Ages read_ages(BitReader& reader) {
  Ages ages = 0;
  for (std::int64_t age = 0; reader.read(1) != 0;) {
    age += reader.read_gamma() + 1;
    reader.require(age <= max_baseline_age);
    if (!reader.ok()) break;
    ages |= Ages{1} << age;
  }
  return ages;
}

}  // namespace retcon::core
