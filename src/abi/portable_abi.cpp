#include <cmath>
#include <limits>

#include "geometry/portable.hpp"
#include "retcon/portable.h"
#include "retcon/random.hpp"

namespace {

using retcon::Random;
using retcon::core::arctangent;
using retcon::core::sine_cosine;

constexpr double steps_in_one = 0x1p16;
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

retcon_fixed nearest_fixed(double value) {
  return static_cast<retcon_fixed>(std::floor(value * steps_in_one + 0.5));
}

template <class Draw>
auto draw_from(retcon_random* state, Draw draw) {
  Random random(state != nullptr ? *state : 0);
  const auto drawn = draw(random);
  if (state != nullptr) *state = random.state();
  return drawn;
}

}  // namespace

retcon_random retcon_random_stream(uint64_t seed, uint64_t stream) {
  return Random(seed, stream).state();
}

uint64_t retcon_random_next(retcon_random* random) {
  return draw_from(random, [](Random& from) { return from.next(); });
}

double retcon_random_unit(retcon_random* random) {
  return draw_from(random, [](Random& from) { return from.unit(); });
}

int64_t retcon_random_between(retcon_random* random, int64_t low, int64_t high) {
  return draw_from(random, [&](Random& from) { return from.between(low, high); });
}

double retcon_sin(double angle) {
  return std::isfinite(angle) ? sine_cosine(angle).sine : no_number;
}

double retcon_cos(double angle) {
  return std::isfinite(angle) ? sine_cosine(angle).cosine : no_number;
}

double retcon_atan2(double y, double x) {
  return std::isnan(x) || std::isnan(y) ? no_number : arctangent(y, x);
}

retcon_fixed retcon_fixed_sin(retcon_fixed angle) {
  return nearest_fixed(sine_cosine(angle / steps_in_one).sine);
}

retcon_fixed retcon_fixed_cos(retcon_fixed angle) {
  return nearest_fixed(sine_cosine(angle / steps_in_one).cosine);
}

retcon_fixed retcon_fixed_atan2(retcon_fixed y, retcon_fixed x) {
  return nearest_fixed(arctangent(y, x));
}
