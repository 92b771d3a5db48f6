#include "snapshot/residues.hpp"

#include "wire/masks.hpp"

namespace retcon::core {
namespace {

// A style below 30 is the number of low bits in a Rice code. The sparse style names the residues
// that are not zero, and then has a style for those.
constexpr int style_bits = 5;
constexpr int max_low_bits = 29;
constexpr int sparse_style = 31;

struct RiceChoice {
  int low;
  int bits;
};

// `widths` is the sum of theirs.
int guess_low_bits(int count, int widths) {
  return std::clamp((4 * widths - count) / (4 * count), 0, max_low_bits);
}

// Zeros follow them.
RiceChoice choose_rice(const std::uint32_t* residues, int count, int widths) {
  const int guess = guess_low_bits(count, widths);
  const int least = std::max(guess - 1, 0);
  const std::array<int, 3> high_bits = high_part_bits(residues, count, least);
  const auto with = [&](int low) {
    return RiceChoice{low, style_bits + (low + 1) * count + high_bits[low - least]};
  };
  const RiceChoice first = with(guess);
  for (const int other : {least, std::min(guess + 1, max_low_bits)}) {
    if (with(other).bits < first.bits) return with(other);
  }
  return first;
}

// The residues that are not zero, less one.
struct SparseResidues {
  explicit SparseResidues(std::span<const std::uint32_t> residues) {
    for (std::size_t i = 0; i < residues.size(); ++i) {
      kept[count] = residues[i] - 1;
      count += residues[i] != 0 ? 1 : 0;
      members |= std::uint64_t{residues[i] != 0 ? 1U : 0U} << i;
    }
    std::fill_n(&kept[count], column_slack, 0);
    if (count > 0) rice = choose_rice(kept.data(), count, take_census(kept.data(), count).widths);
  }

  Residues kept;
  int count = 0;
  std::uint64_t members = 0;
  RiceChoice rice{};
};

// The zeros that lead a high part's code, and the rest of it.
struct HighCode {
  std::uint32_t zeros;
  std::uint64_t rest;
  std::uint32_t rest_bits;
};

constexpr HighCode code_of_high(std::uint64_t high) {
  if (high < max_unary) return {static_cast<std::uint32_t>(high), 1, 1};
  const std::uint64_t gamma = high - max_unary + 1;
  const auto width = static_cast<std::uint32_t>(width_of(gamma));
  return {max_unary + width - 1, gamma << 1 ^ 1 ^ std::uint64_t{1} << width, width};
}

// The whole codes of small residues, by the count of low bits. Each has its size in its low byte.
constexpr std::uint32_t small_residues = 512;
constexpr auto small_codes = [] {
  std::array<std::array<std::uint32_t, small_residues>, 7> codes{};
  for (std::uint32_t low = 0; low < codes.size(); ++low) {
    for (std::uint32_t residue = 0; residue < small_residues; ++residue) {
      const auto [zeros, rest, rest_bits] = code_of_high(residue >> low);
      const std::uint64_t code = (rest | (residue & ((1U << low) - 1)) << rest_bits) << zeros;
      codes[low][residue] = static_cast<std::uint32_t>(code << 8) | (zeros + rest_bits + low);
    }
  }
  return codes;
}();

// Codes are of too many lengths for a processor to foresee when a word is full, so this stores
// without asking. It has room for the longest column.
class RiceBuffer {
 public:
  RiceBuffer(std::span<const std::uint32_t> residues, int low) {
    std::uint8_t* next = bytes_.data();
    std::uint64_t held = low;
    std::uint32_t held_bits = style_bits;
    const auto add = [&](std::uint64_t value, std::uint32_t bits) {
      held |= value << held_bits;
      held_bits += bits;
    };
    const auto add_small = [&](std::uint32_t code) { add(code >> 8, code & 0xFF); };
    const auto store = [&] {
      std::memcpy(next, &held, sizeof held);
      next += held_bits / 8;
      held >>= held_bits & ~7U;
      held_bits %= 8;
    };
    const std::uint32_t* at = residues.data();
    const std::uint32_t* const end = at + residues.size();
    const bool has_codes = low < std::ssize(small_codes);
    const std::uint32_t* const codes = small_codes[has_codes ? low : 0].data();
    while (at < end) {
      for (; has_codes && at < end - 1 && (at[0] | at[1]) < small_residues; at += 2) {
        add_small(codes[at[0]]);
        add_small(codes[at[1]]);
        store();
      }
      if (at == end) break;
      if (const std::uint32_t high = *at >> low; high < small_residues) {
        add_small(small_codes[0][high]);
      } else {
        const HighCode code = code_of_high(high);
        add(0, code.zeros);
        store();
        add(code.rest, code.rest_bits);
        store();
      }
      add(*at++ & low_bits(low), low);
      store();
    }
    store();
    bits_ = static_cast<int>(8 * (next - bytes_.data()) + held_bits);
  }

  bool write(BitWriter& writer, int limit_bits) const {
    if (bits_ < limit_bits) writer.append(bytes_.data(), bits_);
    return bits_ < limit_bits;
  }

 private:
  std::array<std::uint8_t, 64 * 9 + 16> bytes_;
  int bits_;
};

std::uint32_t read_rice(BitReader& reader, int low) {
  std::uint64_t high = reader.read_zeros(max_unary);
  if (high == max_unary) high += reader.read_gamma();
  return static_cast<std::uint32_t>(high << low | reader.read(low));
}

std::uint64_t first_members(std::size_t count) { return ~std::uint64_t{0} >> (64 - count); }

[[gnu::noinline]] int sparse_bits(std::span<const std::uint32_t> residues) {
  const SparseResidues sparse(residues);
  // A writer with no room only counts.
  PacketBuffer nowhere;
  BitWriter counter(nowhere, 0);
  write_subset(counter, sparse.members, first_members(residues.size()));
  return style_bits - counter.room() + sparse.rice.bits;
}

[[gnu::noinline]] bool write_sparse(BitWriter& writer, std::span<const std::uint32_t> residues,
                                    int limit_bits) {
  const SparseResidues sparse(residues);
  const int last_room = writer.room() - limit_bits;
  writer.write(sparse_style, style_bits);
  write_subset(writer, sparse.members, first_members(residues.size()));
  if (sparse.count == 0) return writer.room() > last_room;
  return RiceBuffer(std::span(sparse.kept).first(sparse.count), sparse.rice.low)
      .write(writer, writer.room() - last_room);
}

}  // namespace

[[gnu::noinline]] int choose_style(std::uint32_t* residues, int count) {
  std::fill_n(&residues[count], column_slack, 0);
  const ResidueCensus census = take_census(residues, count);
  if (census.zeros == count) return sparse_style;
  const RiceChoice dense = choose_rice(residues, count, census.widths);
  if (3 * census.zeros < count) return dense.low;
  return sparse_bits({residues, residues + count}) < dense.bits ? sparse_style : dense.low;
}

int choose_style_like(std::optional<int>& lean, const std::uint32_t* residues, SlotMask slots) {
  if (lean == sparse_style) return sparse_style;
  const int count = count_of(slots);
  const int guess = guess_low_bits(count, take_census(residues, width_of(slots)).widths);
  if (lean) return std::clamp(guess + *lean, 0, max_low_bits);

  Residues gathered;
  const int style = choose_style(gather_slots(residues, slots, gathered), count);
  lean = style == sparse_style ? style : style - guess;
  return style;
}

[[gnu::noinline]] bool write_residues(BitWriter& writer, std::span<const std::uint32_t> residues,
                                      int style, int limit_bits) {
  if (style == sparse_style) return write_sparse(writer, residues, limit_bits);
  return RiceBuffer(residues, style).write(writer, limit_bits);
}

void read_residues(BitReader& reader, std::span<std::uint32_t> residues) {
  const auto style = static_cast<int>(reader.read(style_bits));
  if (style != sparse_style) {
    for (std::uint32_t& residue : residues) residue = read_rice(reader, style);
    return;
  }
  std::ranges::fill(residues, 0);
  const IdSet members(read_subset(reader, first_members(residues.size())));
  if (members.empty()) return;
  const auto low = static_cast<int>(reader.read(style_bits));
  for (const int member : members) residues[member] = read_rice(reader, low) + 1;
}

}  // namespace retcon::core
