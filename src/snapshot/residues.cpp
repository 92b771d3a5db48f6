#include "snapshot/residues.hpp"

#include "wire/masks.hpp"

namespace retcon::core {
namespace {

// A style below 30 is the number of low bits in a Rice code. The sparse style names the residues
// that are not zero, and then has a style for those.
constexpr int style_bits = 5;
constexpr int max_low_bits = 29;
constexpr int sparse_style = 31;
// A high part from here on grows by its logarithm, so that an outlier does not set the scale.
constexpr std::uint32_t max_unary = 4;

int rice_bits(std::span<const std::uint32_t> residues, int low) {
  int bits = style_bits + (low + 1) * static_cast<int>(residues.size());
  for (const std::uint32_t residue : residues) {
    const std::uint32_t high = residue >> low;
    bits +=
        static_cast<int>(high < max_unary ? high : max_unary - 1 + gamma_bits(high - max_unary));
  }
  return bits;
}

ResidueCode choose_rice(std::span<const std::uint32_t> residues) {
  int widths = 0;
  for (const std::uint32_t residue : residues) widths += width_of(residue);
  const auto count = std::max(1, static_cast<int>(residues.size()));
  const int low = std::clamp((4 * widths - count) / (4 * count), 0, max_low_bits);
  const ResidueCode first{low, rice_bits(residues, low)};
  for (const int other : {low - 1, low + 1}) {
    if (other < 0 || other > max_low_bits) continue;
    if (const int bits = rice_bits(residues, other); bits < first.bits) return {other, bits};
  }
  return first;
}

void write_rice(BitWriter& writer, std::span<const std::uint32_t> residues, int low) {
  writer.write(low, style_bits);
  for (const std::uint32_t residue : residues) {
    const std::uint32_t high = residue >> low;
    if (high < max_unary) {
      writer.write(1U << high, static_cast<int>(high) + 1);
    } else {
      writer.write(0, max_unary);
      writer.write_gamma(high - max_unary);
    }
    writer.field(residue, low);
  }
}

std::uint32_t read_rice(BitReader& reader, int low) {
  std::uint64_t high = reader.read_zeros(max_unary);
  if (high == max_unary) high += reader.read_gamma();
  return static_cast<std::uint32_t>(high << low | reader.read(low));
}

std::uint64_t first_members(std::size_t count) { return ~std::uint64_t{0} >> (64 - count); }

void write_sparse(BitWriter& writer, std::span<const std::uint32_t> residues) {
  std::array<std::uint32_t, 64> kept;
  std::size_t count = 0;
  std::uint64_t members = 0;
  for (std::size_t i = 0; i < residues.size(); ++i) {
    if (residues[i] == 0) continue;
    kept[count++] = residues[i] - 1;
    members |= std::uint64_t{1} << i;
  }
  writer.write(sparse_style, style_bits);
  write_subset(writer, members, first_members(residues.size()));
  const std::span rest(kept.data(), count);
  if (count > 0) write_rice(writer, rest, choose_rice(rest).style);
}

}  // namespace

ResidueCode choose_code(std::span<const std::uint32_t> residues) {
  const auto zeros = static_cast<std::size_t>(std::ranges::count(residues, 0U));
  if (zeros == residues.size()) return {sparse_style, style_bits + 1};
  const ResidueCode dense = choose_rice(residues);
  if (3 * zeros < residues.size()) return dense;
  // A writer with no room only counts.
  PacketBuffer nowhere;
  BitWriter counter(nowhere, 0);
  write_sparse(counter, residues);
  return -counter.room() < dense.bits ? ResidueCode{sparse_style, -counter.room()} : dense;
}

void write_residues(BitWriter& writer, std::span<const std::uint32_t> residues, ResidueCode code) {
  if (code.style == sparse_style) return write_sparse(writer, residues);
  write_rice(writer, residues, code.style);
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
