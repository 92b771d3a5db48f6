#include "rewind/flight.hpp"

#include <cmath>
#include <utility>

#include "geometry/shapes.hpp"

namespace retcon::core {
namespace {

// One that is wedged in a corner loses the rest of its tick.
constexpr int most_contacts_in_a_tick = 4;
// It leaves a surface from this far off, so that it does not touch it again at once.
constexpr double least_clearance = 1e-4;

bool is_sound(const retcon_projectile& projectile) {
  const auto is_share = [](double value) { return value >= 0 && value <= 1; };
  const auto is_precision = [](double value) {
    return value == 0 || (value >= 1e-15 && value <= 1e15);
  };
  return is_valid(retcon_shape{.centre = projectile.position, .radius = projectile.radius}) &&
         is_valid(projectile.velocity) && is_valid(projectile.gravity) &&
         is_share(projectile.restitution) && is_share(projectile.friction) &&
         is_precision(projectile.position_precision) && is_precision(projectile.velocity_precision);
}

// As a field with that precision would hold it.
Vec3 on_grid(Vec3 vector, double precision) {
  if (precision == 0) return vector;
  const double steps_per_unit = 1 / precision;
  const auto rounded = [=](double value) {
    return std::trunc(value * steps_per_unit + (value < 0 ? -0.5 : 0.5)) / steps_per_unit;
  };
  return {rounded(vector.x), rounded(vector.y), rounded(vector.z)};
}

void put_on_grid(retcon_projectile& projectile) {
  projectile.position = on_grid(projectile.position, projectile.position_precision);
  projectile.velocity = on_grid(projectile.velocity, projectile.velocity_precision);
}

// `receipt` is of a miss, and stays so unless the projectile is stopped.
void fly_one_tick(const Flight& flight, const Vantage& vantage, retcon_projectile& projectile,
                  retcon_receipt& receipt) {
  // A field may be a float, which holds the grid's values only nearly.
  put_on_grid(projectile);
  double seconds = flight.referee.schema().seconds(fine_per_tick);
  projectile.velocity = projectile.velocity + projectile.gravity * seconds;
  retcon_entity leaving = 0;
  for (int contacts = 0; contacts < most_contacts_in_a_tick; ++contacts) {
    const retcon_query query{sizeof query,
                             flight.skip,
                             {.centre = projectile.position, .radius = projectile.radius},
                             projectile.velocity * seconds,
                             leaving};
    if (!is_valid(query, false)) break;
    retcon_receipt found = receipt;
    flight.referee.trace(flight.world, vantage, query, found);
    if (found.verdict == RETCON_VERDICT_MISS) {
      projectile.position = projectile.position + query.path;
      break;
    }

    const Vec3 normal = found.contact.normal;
    const double speed_in = -dot(projectile.velocity, normal);
    projectile.position = projectile.position + query.path * found.contact.share +
                          normal * std::max(least_clearance, projectile.position_precision);
    seconds *= 1 - found.contact.share;
    if (found.verdict == RETCON_VERDICT_BLOCKED && speed_in <= 0) {
      // An obstacle has run into it from behind.
      leaving = found.entity;
    } else if (found.verdict == RETCON_VERDICT_HIT || projectile.bounces <= 0) {
      receipt = found;
      break;
    } else {
      --projectile.bounces;
      const Vec3 along = projectile.velocity + normal * speed_in;
      projectile.velocity =
          along * (1 - projectile.friction) + normal * (speed_in * projectile.restitution);
    }
  }
  put_on_grid(projectile);
}

}  // namespace

retcon_receipt Flight::fly(retcon_projectile& projectile, std::uint32_t& ticks,
                           std::span<Vec3> points) const {
  Vantage vantage;
  retcon_receipt receipt = is_sound(projectile)
                               ? referee.open(moment, 0, vantage)
                               : referee.blank(moment.player, 0, {RETCON_REFUSAL_BAD_QUERY});
  const std::uint32_t most_ticks = std::exchange(ticks, 0);
  for (; ticks < most_ticks && receipt.verdict == RETCON_VERDICT_MISS; ++ticks) {
    fly_one_tick(*this, vantage, projectile, receipt);
    if (ticks < points.size()) points[ticks] = projectile.position;
  }
  return receipt;
}

retcon_receipt Flight::catch_up(retcon_projectile& projectile, std::uint64_t tag) const {
  Vantage vantage;
  retcon_receipt receipt = is_sound(projectile)
                               ? referee.open(moment, tag, vantage)
                               : referee.blank(moment.player, tag, {RETCON_REFUSAL_BAD_QUERY});
  Fine claimed = vantage.now;
  Fine granted = vantage.now;
  for (const Schema::Type& type : referee.schema().types()) {
    if (!vantage.rewinds(type) || !type.is_hittable()) continue;
    claimed = std::min(claimed, vantage.glance.time_of(type));
    granted = std::min(granted, vantage.time_of(type));
  }
  for (Fine time = granted;
       time + fine_per_tick <= vantage.now && receipt.verdict == RETCON_VERDICT_MISS;
       time += fine_per_tick) {
    fly_one_tick(*this, vantage, projectile, receipt);
    // The shooter has seen only the first of these ticks.
    vantage.sight = nullptr;
    vantage.glance.clock += fine_per_tick + granted - std::exchange(claimed, granted);
  }
  return receipt;
}

}  // namespace retcon::core
