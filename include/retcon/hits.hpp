// Hit tests. hits.h describes each type and call.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "retcon/collision.hpp"
#include "retcon/detail/sized_struct.hpp"
#include "retcon/detail/type_key.hpp"
#include "retcon/hits.h"

namespace retcon {

using ViewTime = retcon_view_time;

enum class Verdict : retcon_verdict {
  miss = RETCON_VERDICT_MISS,
  hit = RETCON_VERDICT_HIT,
  blocked = RETCON_VERDICT_BLOCKED,
  refused = RETCON_VERDICT_REFUSED
};

enum class Refusal : retcon_refusal {
  none = RETCON_REFUSAL_NONE,
  too_old = RETCON_REFUSAL_TOO_OLD,
  in_future = RETCON_REFUSAL_IN_FUTURE,
  too_frequent = RETCON_REFUSAL_TOO_FREQUENT,
  bad_query = RETCON_REFUSAL_BAD_QUERY,
  no_view = RETCON_REFUSAL_NO_VIEW,
  declined = RETCON_REFUSAL_DECLINED
};

inline const char* to_text(Refusal refusal) {
  return retcon_refusal_text(static_cast<retcon_refusal>(refusal));
}

// What a query passes through.
struct Skip {
  bool map = false;
  bool obstacles = false;
  bool targets = false;
};

// A shape, and the path along which it is tested.
struct Query {
  Shape shape{};
  Vec3 path{};
  Skip skip{};
  retcon_entity ignored = 0;
  std::uint64_t tag = 0;
};

// From `from` to `from + path`. The receipt gives `tag` back.
constexpr Query ray(Vec3 from, Vec3 path, std::uint64_t tag = 0) {
  return {.shape = sphere(from, 0), .path = path, .tag = tag};
}
// Moves a shape along `path`, without turning it.
constexpr Query sweep(const Shape& shape, Vec3 path, std::uint64_t tag = 0) {
  return {.shape = shape, .path = path, .tag = tag};
}

// The result of a hit test.
struct Receipt {
  [[nodiscard]] bool hit() const { return verdict == Verdict::hit; }

  Verdict verdict = Verdict::miss;
  Refusal refusal = Refusal::none;
  int retry_ms = 0;
  int player = RETCON_NO_PLAYER;
  retcon_tick tick = 0;
  std::uint64_t tag = 0;
  double rewound_ms = 0;
  retcon_entity entity = 0;
  Contact contact{};

  retcon_entity subject = 0;
  Pose tested{};
  Pose present{};
  bool replaced = false;
  bool capped = false;
  bool extrapolated = false;
  bool fading = false;
  bool shielded = false;
  bool evaded = false;
};

// What Game::shot is to judge.
struct Shot {
  int player = RETCON_NO_PLAYER;
  Query query;
};

// Where a projectile will be after each tick, and what stops it.
struct Forecast {
  std::span<Vec3> points;
  Receipt end;
};

namespace detail {

inline std::uint32_t describe(Skip skip) {
  return (skip.map ? RETCON_SKIP_MAP : 0) | (skip.obstacles ? RETCON_SKIP_OBSTACLES : 0) |
         (skip.targets ? RETCON_SKIP_TARGETS : 0);
}

inline retcon_query describe(const Query& query) {
  return {sizeof(retcon_query), describe(query.skip), query.shape,
          query.path,           query.ignored,        query.tag};
}

inline Query typed(const retcon_query& raw) {
  const auto has = [&](std::uint32_t flag) { return (raw.skip & flag) != 0; };
  return {raw.shape, raw.path,
          Skip{has(RETCON_SKIP_MAP), has(RETCON_SKIP_OBSTACLES), has(RETCON_SKIP_TARGETS)},
          raw.ignored, raw.tag};
}

inline Receipt typed(const retcon_receipt& raw) {
  const auto has = [&](std::uint32_t note) { return (raw.notes & note) != 0; };
  return {Verdict{raw.verdict},
          Refusal{raw.refusal},
          raw.retry_ms,
          raw.player,
          raw.tick,
          raw.tag,
          raw.rewound_ms,
          raw.entity,
          raw.contact,
          raw.subject,
          raw.tested,
          raw.present,
          has(RETCON_NOTE_REPLACED),
          has(RETCON_NOTE_CAPPED),
          has(RETCON_NOTE_EXTRAPOLATED),
          has(RETCON_NOTE_FADING),
          has(RETCON_NOTE_SHIELDED),
          has(RETCON_NOTE_EVADED)};
}

template <class Call>
Receipt receipt_of(Call call) {
  auto raw = sized<retcon_receipt>();
  call(&raw);
  return typed(raw);
}

}  // namespace detail

// A world at one moment: see World::now, seen_by and at. Keep it no longer than that world.
class Moment {
 public:
  Moment(const retcon_world* world, std::span<const detail::TypeKey> types, retcon_moment moment)
      : world_(world), types_(types), moment_(moment) {}

  [[nodiscard]] Receipt cast(const Query& query) const {
    const retcon_query raw = detail::describe(query);
    return detail::receipt_of([&](auto* out) { retcon_world_cast(world_, &moment_, &raw, out); });
  }

  // A cast whose receipt both the authority and the shooter get from Match::next_receipt.
  Receipt shoot(const Query& query) const {  // NOLINT(modernize-use-nodiscard)
    const retcon_query raw = detail::describe(query);
    return detail::receipt_of([&](auto* out) { retcon_world_shoot(world_, &moment_, &raw, out); });
  }

  // Calls `call` with a Receipt for each entity that the shape overlaps, up to `Most`, or with one
  // refusal. Returns how many there were in all.
  template <std::size_t Most = 64, class Call>
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::size_t overlap(const Shape& shape, Call call, Skip skip = {}) const {
    const retcon_query raw = detail::describe(Query{.shape = shape, .skip = skip});
    std::array<retcon_receipt, Most> found;
    found[0].struct_size = sizeof(retcon_receipt);
    const std::size_t count = retcon_world_overlap(world_, &moment_, &raw, found.data(), Most);
    for (std::size_t i = 0; i < std::min(count, Most); ++i) call(detail::typed(found[i]));
    return count;
  }

  // Fails with Refusal::none if that entity was not there, or is gone now.
  template <class T>
  [[nodiscard]] tl::expected<T, Refusal> recall(retcon_entity id) const {
    T value;
    retcon_refusal refusal = RETCON_REFUSAL_NONE;
    if (retcon_world_recall(world_, &moment_, detail::index_of<T>(types_), id, &value, &refusal)) {
      return value;
    }
    return tl::make_unexpected(Refusal{refusal});
  }

  Receipt fly(Projectile& projectile, Skip skip = {}) const {
    projectile.struct_size = sizeof projectile;
    return detail::receipt_of([&](auto* out) {
      retcon_world_fly(world_, &moment_, &projectile, detail::describe(skip), out);
    });
  }

  Receipt catch_up(Projectile& projectile, Skip skip = {}, std::uint64_t tag = 0) const {
    projectile.struct_size = sizeof projectile;
    return detail::receipt_of([&](auto* out) {
      retcon_world_catch_up(world_, &moment_, &projectile, detail::describe(skip), tag, out);
    });
  }

  // For as many ticks as there are `points`.
  [[nodiscard]] Forecast forecast(Projectile projectile, std::span<Vec3> points,
                                  Skip skip = {}) const {
    projectile.struct_size = sizeof projectile;
    std::uint32_t count = 0;
    const Receipt end = detail::receipt_of([&](auto* out) {
      count = retcon_world_forecast(world_, &moment_, &projectile, detail::describe(skip),
                                    points.data(), static_cast<std::uint32_t>(points.size()), out);
    });
    return {points.first(count), end};
  }

 private:
  const retcon_world* world_;
  std::span<const detail::TypeKey> types_;
  retcon_moment moment_;
};

// An entity's hit shapes, around its position and turned by its orientation.
class Shapes {
 public:
  explicit Shapes(retcon_shape* shapes) : shapes_(shapes) {}

  // Returns false past RETCON_MAX_SHAPES.
  bool add(const Shape& shape) {
    if (count_ == RETCON_MAX_SHAPES) return false;
    shapes_[count_++] = shape;
    return true;
  }
  [[nodiscard]] std::uint32_t count() const { return count_; }

 private:
  retcon_shape* shapes_;
  std::uint32_t count_ = 0;
};

}  // namespace retcon
