// Codes some of the members of a set of up to 64, which the reader knows.
#pragma once

#include "wire/bits.hpp"

namespace retcon::core {

// The gaps before the members of `some`, counted in members of `all`.
template <class Call>
void for_each_gap(std::uint64_t some, std::uint64_t all, Call call) {
  int passed = 0;
  for (const int member : IdSet(some)) {
    const int rank = std::popcount(all & low_bits(member));
    call(rank - passed);
    passed = rank + 1;
  }
}

// None takes one bit and all two. At worst it takes three, and one for each member of `all`.
inline void write_subset(BitWriter& writer, std::uint64_t some, std::uint64_t all) {
  if (all == 0) return;
  writer.flag(some != 0);
  if (some == 0 || std::has_single_bit(all)) return;
  writer.flag(some != all);
  if (some == all) return;

  const bool lists_others = 2 * std::popcount(some) > std::popcount(all);
  const std::uint64_t listed = lists_others ? all & ~some : some;
  int list_bits = 1 + gamma_bits(std::popcount(listed) - 1);
  for_each_gap(listed, all, [&](int gap) { list_bits += gamma_bits(gap); });
  const bool is_list = list_bits < std::popcount(all);
  writer.flag(is_list);
  if (is_list) {
    writer.flag(lists_others);
    writer.write_gamma(std::popcount(listed) - 1);
    for_each_gap(listed, all, [&](int gap) { writer.write_gamma(gap); });
  } else {
    for (const int member : IdSet(all)) writer.flag(IdSet(some).has(member));
  }
}

inline std::uint64_t read_subset(BitReader& reader, std::uint64_t all) {
  if (all == 0 || reader.read(1) == 0) return 0;
  if (std::has_single_bit(all) || reader.read(1) == 0) return all;

  std::uint64_t some = 0;
  if (reader.read(1) == 0) {
    for (const int member : IdSet(all)) some |= reader.read(1) << member;
    return some;
  }
  const bool lists_others = reader.read(1) != 0;
  std::uint64_t rest = all;
  for (std::int64_t left = reader.read_gamma(); left >= 0 && reader.ok(); --left) {
    for (std::int64_t gap = reader.read_gamma(); gap > 0 && rest != 0; --gap) rest &= rest - 1;
    reader.require(rest != 0);
    some |= rest & -rest;
    rest &= rest - 1;
  }
  return lists_others ? all & ~some : some;
}

}  // namespace retcon::core
