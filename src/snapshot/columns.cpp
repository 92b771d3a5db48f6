#include "snapshot/columns.hpp"

#include "base/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace retcon::core {
namespace {
namespace kernel {

using namespace simd;  // NOLINT(google-build-using-namespace): all here is made of its operations

constexpr CappedTag<std::uint32_t, column_slack> words;
constexpr RebindToSigned<decltype(words)> ints;
constexpr RebindToFloat<decltype(words)> floats;
constexpr int lanes = static_cast<int>(MaxLanes(words));
using Words = Vec<decltype(words)>;
using Floats = Vec<decltype(floats)>;

constexpr int float_bias = 127;

HWY_INLINE Floats to_floats(Words values) { return ConvertTo(floats, BitCast(ints, values)); }
// Of values that are not negative: the logarithm rounded down, plus `float_bias`.
HWY_INLINE Words exponents(Floats values) { return ShiftRight<23>(BitCast(words, values)); }
HWY_INLINE int sum(Words values) { return static_cast<int>(GetLane(SumOfLanes(words, values))); }
// The lanes that whole vectors have, of those that cover `count`.
constexpr int padded(int count) { return (count + lanes - 1) / lanes * lanes; }

// As signed numbers of 32 bits less `spare`.
HWY_INLINE Words wrap(Words values, int spare) {
  return BitCast(words, ShiftRightSame(BitCast(ints, ShiftLeftSame(values, spare)), spare));
}

// Rounds (a × p − b × q) / 2^16, for signed a and b. Only products without a sign are to be had
// everywhere, so a and b are lifted by 2^31, and what that adds is taken off in the rounding.
class Scale {
 public:
  HWY_INLINE Scale(std::uint32_t p, std::uint32_t q)
      : p_(Set(words, p)),
        q_(Set(words, q)),
        offset_(Set(wide, (1U << (shift - 1)) - ((std::uint64_t{p} - q) << 31))) {}

  static HWY_INLINE Words lift(Words values) { return Xor(values, Set(words, 1U << 31)); }

#if HWY_TARGET == HWY_SCALAR
  [[nodiscard]] HWY_INLINE Words of(Words a, Words b) const {
    const std::uint64_t exact = GetLane(MulEven(a, p_) - MulEven(b, q_) + offset_);
    return Set(words, static_cast<std::uint32_t>(exact >> shift));
  }
  [[nodiscard]] HWY_INLINE Words of(Words a) const { return of(a, Zero(words)); }
#else
  [[nodiscard]] HWY_INLINE Words of(Words a, Words b) const {
    return join(MulEven(a, p_) - MulEven(b, q_), MulEven(odd(a), p_) - MulEven(odd(b), q_));
  }
  [[nodiscard]] HWY_INLINE Words of(Words a) const {
    return join(MulEven(a, p_), MulEven(odd(a), p_));
  }
#endif

 private:
  static constexpr int shift = Weights::fraction_bits;
  static constexpr CappedTag<std::uint64_t, column_slack / 2> wide{};
  using Wide = Vec<decltype(wide)>;

#if HWY_TARGET != HWY_SCALAR
  static HWY_INLINE Words odd(Words values) {
    return BitCast(words, ShiftRight<32>(BitCast(wide, values)));
  }
  [[nodiscard]] HWY_INLINE Words join(Wide evens, Wide odds) const {
    return OddEven(BitCast(words, ShiftLeft<32 - shift>(odds + offset_)),
                   BitCast(words, ShiftRight<shift>(evens + offset_)));
  }
#endif

  Words p_;
  Words q_;
  Wide offset_;
};

// The width of each one's zigzag code, plus a constant.
HWY_INLINE Words zigzag_widths(Words misses) {
  return ShiftRight<24>(ShiftLeft<1>(BitCast(words, to_floats(misses) + Set(floats, 0.25F))));
}

// Of each number below 16, its bits as whole words.
constexpr auto spread_bits = [] {
  std::array<std::array<std::uint32_t, 4>, 16> table{};
  for (std::size_t i = 0; i < 64; ++i) table[i / 4][i % 4] = 0U - (i / 4 >> i % 4 & 1U);
  return table;
}();

SlotMask differing(const std::uint32_t* ours, const std::uint32_t* theirs, int count) {
  SlotMask same = 0;
  for (int at = padded(count) - lanes; at >= 0; at -= lanes) {
    std::array<std::uint8_t, 8> bits{};
    StoreMaskBits(words, Eq(LoadU(words, ours + at), LoadU(words, theirs + at)), bits.data());
    same = same << lanes | bits[0];
  }
  return ~same;
}

// Calls `call` with each vector's place, and what each order misses there.
template <class Call>
HWY_INLINE void for_each_miss(const ColumnTask& task, Call call) {
  const ColumnPast past = task.past;
  const Scale line(task.weights.line, 0);
  const Scale curve(task.weights.curve_last, task.weights.curve_before);
  const int spare = 32 - task.bits;
  std::size_t at = 0;
  for (SlotMask wanted = task.wanted; wanted != 0; at += lanes, wanted >>= lanes) {
    const Words kept = LoadU(words, spread_bits[wanted & 15].data());
    const Words newest = LoadU(words, past[1] + at);
    const Words middle = LoadU(words, past[2] + at);
    const Words change = LoadU(words, past[0] + at) - newest;
    const Words last = Scale::lift(wrap(newest - middle, spare));
    const Words before = Scale::lift(wrap(middle - LoadU(words, past[3] + at), spare));
    call(at, And(wrap(change, spare), kept), And(wrap(change - line.of(last), spare), kept),
         And(wrap(change - curve.of(last, before), spare), kept));
  }
}

int least_missing(const ColumnTask& task) {
  Words rest = Zero(words);
  Words line = Zero(words);
  Words curve = Zero(words);
  for_each_miss(task,
                [&](std::size_t /*at*/, Words by_rest, Words by_line, Words by_curve) HWY_ATTR {
                  rest += zigzag_widths(by_rest);
                  line += zigzag_widths(by_line);
                  curve += zigzag_widths(by_curve);
                });
  if (sum(rest) <= HWY_MIN(sum(line), sum(curve))) return 0;
  return sum(line) <= sum(curve) ? 1 : 2;
}

template <int Order>
void predict(const ColumnTask& task, std::uint32_t* residues) {
  for_each_miss(task, [=](std::size_t at, Words by_rest, Words by_line, Words by_curve) HWY_ATTR {
    const Words miss = Order == 0 ? by_rest : Order == 1 ? by_line : by_curve;
    const Words sign = BitCast(words, ShiftRight<31>(BitCast(ints, miss)));
    StoreU(Xor(miss + miss, sign), words, residues + at);
  });
}

ResidueCensus census(const std::uint32_t* residues, int count) {
  Words zeros = Zero(words);
  Words widths = Zero(words);
  for (int at = 0; at < count; at += lanes) {
    const Words values = LoadU(words, residues + at);
    zeros -= VecFromMask(words, Eq(values, Zero(words)));
    // Halved, so as to have no sign. A zero counts as one bit wide for now.
    widths += exponents(to_floats(ShiftRight<1>(values)) + Set(floats, 0.5F));
  }
  const int all_zeros = sum(zeros);
  return {all_zeros - (padded(count) - count),
          sum(widths) - (float_bias - 2) * padded(count) - all_zeros};
}

// Sums the bits of high parts: so many zeros, and twice the logarithm of what is left.
struct HighParts {
  HWY_INLINE HighParts() : unary(Zero(floats)), logarithms(Zero(words)) {}

  HWY_INLINE void add(Words highs) {
    const Floats values = to_floats(highs);
    unary += Min(values, Set(floats, max_unary));
    logarithms += exponents(Max(values - Set(floats, max_unary - 1), Set(floats, 1)));
  }
  [[nodiscard]] HWY_INLINE int bits(int count) const {
    const Words whole = BitCast(words, ConvertTo(ints, Max(unary, Zero(floats))));
    return sum(whole + logarithms + logarithms) - 2 * float_bias * padded(count);
  }

  Floats unary;
  Words logarithms;
};

std::array<int, 3> high_bits(const std::uint32_t* residues, int count, int low) {
  HighParts least;
  HighParts middle;
  HighParts most;
  for (int at = 0; at < count; at += lanes) {
    const Words highs = ShiftRightSame(LoadU(words, residues + at), low);
    least.add(highs);
    middle.add(ShiftRight<1>(highs));
    most.add(ShiftRight<2>(highs));
  }
  return {least.bits(count), middle.bits(count), most.bits(count)};
}

}  // namespace kernel
}  // namespace
}  // namespace retcon::core
HWY_AFTER_NAMESPACE();

// The functions above may be compiled for another target than their declarations would be.
namespace retcon::core {

SlotMask differing_slots(const std::uint32_t* ours, const std::uint32_t* theirs, int count) {
  return kernel::differing(ours, theirs, count);
}

int best_order(const ColumnTask& task) { return kernel::least_missing(task); }

void predict_column(const ColumnTask& task, int order, std::uint32_t* residues) {
  if (order == 0) return kernel::predict<0>(task, residues);
  order == 1 ? kernel::predict<1>(task, residues) : kernel::predict<2>(task, residues);
}

ResidueCensus take_census(const std::uint32_t* residues, int count) {
  return kernel::census(residues, count);
}

std::array<int, 3> high_part_bits(const std::uint32_t* residues, int count, int low) {
  return kernel::high_bits(residues, count, low);
}

}  // namespace retcon::core
