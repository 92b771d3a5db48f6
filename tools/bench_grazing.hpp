// Fires honest shots that graze their targets, and compares each verdict with what was drawn.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "bench_range.hpp"

namespace retcon::tool::range {

// How one way of judging did.
struct Score {
  void add(bool same_verdict, double metres) {
    differing += same_verdict ? 0 : 1;
    past_millimetre += metres > 0.001 ? 1 : 0;
    distances.push_back(static_cast<float>(metres));
  }
  // From the drawn position to the tested one; `share` 1 is the largest.
  [[nodiscard]] double metres_at(double share) {
    if (distances.empty()) return 0;
    const auto last = static_cast<double>(distances.size() - 1);
    const auto at = distances.begin() + std::llround(share * last);
    std::ranges::nth_element(distances, at);
    return *at;
  }

  std::int64_t differing = 0;
  std::int64_t past_millimetre = 0;  // poses that could change a verdict with that much to spare
  std::vector<float> distances;
};

struct Tally {
  std::int64_t shots = 0;
  std::int64_t seen_to_hit = 0;
  std::int64_t inexact_poses = 0;  // not the drawn one, bit for bit
  std::int64_t replaced = 0;       // for being past the claim tolerance
  std::int64_t refused = 0;
  Score rebuilt;  // those that were not replaced
  Score retcon;
  Score plain;  // the server's every tick, blended at the same view time
};

class Grazing {
 public:
  static constexpr int clients = 16;
  static constexpr int shots_per_frame = 5;
  // Far enough apart that a ray can touch only the target that it is for.
  static constexpr Layout layout{.targets = 5, .spacing = 60};

  explicit Grazing(Display display)
      : display_(display), simulator_(open(declare(display), clients)) {
    simulator_.after_update([this](MachineId machine, Match& match) {
      if (machine != server) draw(match);
      while (const auto receipt = match.next_receipt()) {
        if (machine == server) compare(*receipt);
      }
    });
  }
  Grazing(const Grazing&) = delete;
  Grazing& operator=(const Grazing&) = delete;

  // With Display::interpolate, only those at cleanly interpolated targets count towards `shots`.
  void run(std::int64_t shots) {
    constexpr double stride_ms = 100;
    constexpr double patience_ms = 5000;
    wanted_ = shots;
    double progress_ms = simulator_.now_ms();
    while (wanted_ > 0 || !flying_.empty()) {
      const std::int64_t judged = interpolated.shots + guessed.shots;
      const double until_ms = simulator_.now_ms() + stride_ms;
      if (!simulator_.run_until(until_ms) || until_ms > progress_ms + patience_ms) {
        throw std::runtime_error("the shots stopped getting verdicts");
      }
      if (interpolated.shots + guessed.shots != judged) progress_ms = until_ms;
    }
  }

  Tally interpolated;  // with no offset fading
  Tally guessed;       // extrapolated, fading, or held before a teleport

 private:
  struct Flying {
    Target drawn;
    ViewTime time;
    Query ray;
    bool clean;
  };

  Game<Input> declare(Display display) {
    Layout shown = layout;
    shown.display = display;
    // State 0 never comes to `confirmed`, and no shot is fired that early.
    history_.resize(layout.targets);
    return game(shown).confirmed([this](const View& view, const Step<Input>&, std::uint64_t) {
      for (const auto target : view.each<Target>()) history_.push_back(*target);
    });
  }

  void draw(Match& match) {
    if (!is_under_way(match)) return;
    const View view = match.view();
    const ViewTime time = match.view_time<Target>();
    drawn_.clear();
    for (const auto target : view.each<Target>()) drawn_.push_back(target);
    for (int shot = 0; shot < shots_per_frame && wanted_ > 0 && !drawn_.empty(); ++shot) {
      const auto target = drawn_[random_.between(0, std::ssize(drawn_) - 1)];
      const Query ray = graze(target->position);
      if (!try_to_shoot(match, ray)) return;
      const Appearance look = match.appearance(target.id()).value();
      const bool clean = look.source == Source::interpolated && !look.fading;
      flying_.emplace(ray.tag, Flying{*target, time, ray, clean});
      if (clean || display_ == Display::extrapolate) --wanted_;
    }
  }

  // From any side, inside or outside the edge by 10 nm to 1 mm.
  Query graze(Vec3 centre) {
    const auto unit = [](Vec3 way) { return way * (1 / length(way)); };
    const auto anywhere = [&] { return std::bit_cast<Vec3>(point_within(random_, 1)); };
    const Vec3 along = unit(anywhere());
    const Vec3 aside = unit(cross(along, anywhere()));
    const double hair = std::pow(10, uniform(random_, -8, -3));
    const Vec3 nearest = centre + aside * (radius + (random_.chance(0.5) ? hair : -hair));
    return ray(nearest - along * 15, along * 30, next_tag_++);
  }

  // Not the library's test: the distance from the centre to the ray's line.
  static bool touches(const Query& ray, Vec3 centre) {
    return length(cross(centre - ray.shape.centre, ray.path)) <= radius * length(ray.path);
  }

  [[nodiscard]] Vec3 rewind_plainly(std::uint32_t index, ViewTime time) const {
    const Target& before = history_.at(time.tick * layout.targets + index);
    const Target& after = history_.at((time.tick + 1) * layout.targets + index);
    if (before.teleports != after.teleports) return before.position;
    return before.position + (after.position - before.position) * time.fraction;
  }

  void compare(const Receipt& receipt) {
    const auto entry = flying_.extract(receipt.tag);
    if (!entry) throw std::runtime_error("a shot got two verdicts");
    const auto& [drawn, time, ray, clean] = entry.mapped();
    const bool seen = touches(ray, drawn.position);
    const bool refused = receipt.verdict == Verdict::refused;
    const bool exact =
        receipt.tested.position == drawn.position && receipt.tested.rotation == drawn.rotation;

    Tally& tally = clean ? interpolated : guessed;
    ++tally.shots;
    tally.seen_to_hit += seen ? 1 : 0;
    tally.inexact_poses += exact ? 0 : 1;
    tally.replaced += receipt.replaced ? 1 : 0;
    tally.refused += refused ? 1 : 0;
    // A receipt names no pose if no target came near the ray.
    const double metres =
        receipt.subject != 0 ? length(receipt.tested.position - drawn.position) : 0;
    const bool same = !refused && receipt.hit() == seen;
    tally.retcon.add(same, metres);
    if (!receipt.replaced) tally.rebuilt.add(same, metres);
    const Vec3 plain = rewind_plainly(drawn.index, time);
    tally.plain.add(touches(ray, plain) == seen, length(plain - drawn.position));
  }

  Display display_;
  std::vector<Target> history_;  // by state, then by target
  testkit::Simulator simulator_;
  retcon::Random random_{1};
  std::vector<Entity<const Target>> drawn_;
  std::unordered_map<std::uint64_t, Flying> flying_;  // by tag
  std::uint64_t next_tag_ = 0;
  std::int64_t wanted_ = 0;
};

}  // namespace retcon::tool::range
