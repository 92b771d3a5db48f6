#include "snapshot/unpacker.hpp"

namespace retcon::core {

bool Unpacker::read(BitReader& reader, std::int64_t snapshot, std::int64_t packet) {
  fresh_count_ = 0;
  packet_ = packet;
  Ages ages = 0;
  std::int64_t block = 0;
  std::int64_t blocks_left = sheets_.blocks();
  for (Op op = read_op(reader); op != Op::end && reader.ok(); op = read_op(reader)) {
    if (op == Op::baselines) {
      ages = read_ages(reader);
      reader.require(width_of(ages) <= std::min<std::int64_t>(frames_.depth(), snapshot + 1));
    } else if (op == Op::jump) {
      block += unzigzag(reader.read_gamma());
    } else {
      const std::int64_t end = block + 1 + (op == Op::coded ? 0 : reader.read_gamma());
      // An honest packet names no block twice.
      blocks_left -= end - block;
      reader.require(block >= 0 && end <= sheets_.blocks() && blocks_left >= 0);
      for (; block < end && reader.ok(); ++block) {
        if (!read_one(reader, op, ages, snapshot, static_cast<std::uint32_t>(block))) return false;
      }
    }
  }
  return reader.ok();
}

bool Unpacker::read_one(BitReader& reader, Op op, Ages ages, std::int64_t snapshot,
                        std::uint32_t block) {
  Held& held = held_[frames_.entry(snapshot, block)];
  if (held.snapshot > snapshot) return false;
  // A repeat must be decoded to be got past, and comes out the same.
  const bool is_fresh = held.snapshot < snapshot;

  std::size_t count = 0;
  for (const int age : IdSet(op == Op::coded ? ages : op == Op::idle ? ages & -ages : 0)) {
    const Held& earlier = held_[frames_.entry(snapshot - age, block)];
    if (earlier.snapshot != snapshot - age) return false;
    baselines_[count++] = {age, earlier.cover, frames_.rows(snapshot - age, block)};
  }

  const Block& where = sheets_.block(block);
  std::uint32_t* rows = frames_.rows(snapshot, block);
  held = {};
  if (op == Op::coded) {
    held.cover = read_block(reader, where, {baselines_.data(), count}, rows);
  } else if (count > 0) {
    held.cover = baselines_[0].cover;
    std::copy_n(baselines_[0].rows, width_of(held.cover.known) * where.sheet->lanes(), rows);
  }
  if (!reader.ok()) return false;
  held.snapshot = snapshot;
  held.packet = packet_;
  if (is_fresh) fresh_[fresh_count_++] = block;
  return true;
}

}  // namespace retcon::core
