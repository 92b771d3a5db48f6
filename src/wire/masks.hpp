// Codes some of the members of a set of up to 64, which the reader knows.
#pragma once

#include "wire/bits.hpp"

namespace retcon::core {

// std::popcount is a library call where the processor may lack a count of bits.
constexpr int count_of(std::uint64_t set) {
  constexpr std::uint64_t bytes = ~std::uint64_t{0} / 0xFF;
  set -= set >> 1 & 0x55 * bytes;
  set = (set & 0x33 * bytes) + (set >> 2 & 0x33 * bytes);
  return static_cast<int>(((set + (set >> 4)) & 0x0F * bytes) * bytes >> 56);
}

// It has all the numbers from 0 up to its last.
constexpr bool is_unbroken(std::uint64_t set) { return (set & (set + 1)) == 0; }

// The gaps before the members of `some`, counted in members of `all`.
template <class Call>
void for_each_gap(std::uint64_t some, std::uint64_t all, Call call) {
  int passed = 0;
  for (const int member : IdSet(some)) {
    const int rank = is_unbroken(all) ? member : count_of(all & low_bits(member));
    call(rank - passed);
    passed = rank + 1;
  }
}

// None takes one bit and all two. At worst it takes three, and one for each member of `all`.
inline void write_subset(BitWriter& writer, std::uint64_t some, std::uint64_t all) {
  if (all == 0) return;
  writer.flag(some != 0);
  if (some == 0 || (all & (all - 1)) == 0) return;
  writer.flag(some != all);
  if (some == all) return;

  const bool lists_others = 2 * count_of(some) > count_of(all);
  const std::uint64_t listed = lists_others ? all & ~some : some;
  int list_bits = 1 + gamma_bits(count_of(listed) - 1);
  for_each_gap(listed, all, [&](int gap) { list_bits += gamma_bits(gap); });
  const bool is_list = list_bits < count_of(all);
  writer.flag(is_list);
  if (is_list) {
    writer.flag(lists_others);
    writer.write_gamma(count_of(listed) - 1);
    for_each_gap(listed, all, [&](int gap) { writer.write_gamma(gap); });
    return;
  }
  std::uint64_t flags = some;
  if (!is_unbroken(all)) {
    flags = 0;
    for (int rank = 0; const int member : IdSet(all)) flags |= (some >> member & 1) << rank++;
  }
  const int count = count_of(all);
  writer.field(flags, std::min(count, 32));
  writer.write(flags >> 32, std::max(count - 32, 0));
}

inline std::uint64_t read_subset(BitReader& reader, std::uint64_t all) {
  if (all == 0 || reader.read(1) == 0) return 0;
  if ((all & (all - 1)) == 0 || reader.read(1) == 0) return all;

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
