#include "edits.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace retcon::fuzz {
namespace {

void append_bits(test::Bits& to, const Octets& from, int first, int end) {
  for (int bit = first; bit < end; ++bit) to.put(from[bit / 8] >> bit % 8, 1);
}

int bit_count(const Octets& bytes) { return 8 * static_cast<int>(bytes.size()); }

// Always two bytes of the script, so that what follows keeps its meaning whatever the size.
int place_in(int size, Script& script) { return script.ConsumeIntegral<std::uint16_t>() % size; }

double edgy_real(Script& script) {
  using Limits = std::numeric_limits<double>;
  return script.PickValueInArray({Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(),
                                  Limits::max(), Limits::denorm_min(), 1e150, -1e19, 1e9, -1.0});
}

// As a `number` or a `gamma` would be read there, to take out a whole field.
int bits_of_number(const Octets& bytes, int at) {
  test::Bits width;
  append_bits(width, bytes, at, std::min(at + 6, bit_count(bytes)));
  return 6 + std::max(width.bytes[0] - 1, 0);
}
int bits_of_gamma(const Octets& bytes, int at) {
  int end = at;
  while (end < bit_count(bytes) && (bytes[end / 8] >> end % 8 & 1) == 0) ++end;
  return 2 * (end - at) + 1;
}

}  // namespace

std::uint64_t edgy_number(Script& script) {
  const int width = pick(script, 65);
  const int nearness = pick(script, 256);
  const int offset = nearness < 128 ? nearness % 3 - 1 : nearness - 192;
  return (width < 64 ? std::uint64_t{1} << width : 0) + offset;
}

void edit_bits(Octets& bytes, const Octets& donor, Script& script) {
  enum Edit { flip, overwrite, insert, erase, number, gamma, real, fill, tail, splice, kinds };
  if (bytes.empty()) bytes.push_back(0);
  const int kind = pick(script, kinds);
  const int at = place_in(bit_count(bytes), script);
  const int count = 1 + pick(script, 32);
  test::Bits edited;
  append_bits(edited, bytes, 0, at);
  int removed = 0;
  switch (kind) {
    case flip:
      edited.put(~bytes[at / 8] >> at % 8, removed = 1);
      break;
    case overwrite:
      edited.put(edgy_number(script), removed = count);
      break;
    case insert:
      edited.put(edgy_number(script), count);
      break;
    case erase:
      removed = count;
      break;
    case number:
      edited.number(edgy_number(script) % (std::uint64_t{1} << 56));
      removed = bits_of_number(bytes, at);
      break;
    case gamma:
      edited.gamma(edgy_number(script) % (std::uint64_t{1} << 34));
      removed = bits_of_gamma(bytes, at);
      break;
    case real:
      edited.put(std::bit_cast<std::uint64_t>(edgy_real(script)), removed = 64);
      break;
    case fill:
      for (int left = count * count, byte = pick(script, 256); left > 0; --left)
        edited.put(byte, 8);
      break;
    case tail:
      for (const std::uint8_t byte : script.ConsumeBytes<std::uint8_t>(count)) edited.put(byte, 8);
      removed = bit_count(bytes);
      break;
    default:
      append_bits(edited, donor, place_in(bit_count(donor) + 1, script), bit_count(donor));
      removed = bit_count(bytes);
  }
  append_bits(edited, bytes, at + removed, bit_count(bytes));
  bytes = std::move(edited.bytes);
}

void edit_bytes(Octets& bytes, Script& script) {
  enum Edit { flip, overwrite, insert, erase, number, real, repeat, cut, kinds };
  if (bytes.empty()) bytes.push_back(0);
  const int kind = pick(script, kinds);
  const int at = place_in(static_cast<int>(bytes.size()), script);
  const int count = 1 + pick(script, 8);
  const int rest = static_cast<int>(bytes.size()) - at;
  test::Bits added;
  int removed = 0;
  switch (kind) {
    case flip:
      added.put(bytes[at] ^ 1 << (count - 1), 8);
      removed = 1;
      break;
    case overwrite:
      added.put(edgy_number(script), 8 * (removed = count));
      break;
    case insert:
      added.bytes = script.ConsumeBytes<std::uint8_t>(count);
      break;
    case erase:
      removed = count;
      break;
    case number:  // seven bits to a byte
      for (std::uint64_t value = edgy_number(script); value != 0; value >>= 7)
        added.put(value, 7).put(value >= 128 ? 1 : 0, 1);
      while (removed < rest && bytes[at + removed++] >= 128) continue;
      break;
    case real:
      added.put(std::bit_cast<std::uint64_t>(edgy_real(script)), 8 * (removed = 8));
      break;
    case repeat:
      added.bytes.assign(bytes.begin() + at, bytes.begin() + at + std::min(rest, count * count));
      break;
    default:
      removed = rest;
  }
  bytes.erase(bytes.begin() + at, bytes.begin() + at + std::min(removed, rest));
  bytes.insert(bytes.begin() + at, added.bytes.begin(), added.bytes.end());
}

}  // namespace retcon::fuzz
