#include "arena/art/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "arena/hit_shapes.hpp"

namespace arena {
namespace {

using retcon::Verdict;

constexpr Color seen_color = white;
constexpr Color tested_color = rgb(0x3DFF9A);
constexpr Color present_color = rgb(0xFF5AD9);
constexpr double poses_seconds = 2;
constexpr double marker_seconds = 0.45;
// A shot that passed further from every tank than this was not at one.
constexpr double widest_miss = 5;

struct Wording {
  std::string text;
  Color color;
};

Wording verdict_of(const JudgedShot& shot) {
  const retcon::Receipt& receipt = shot.receipt;
  constexpr std::array parts = {"HULL", "ENGINE", "TURRET"};
  switch (receipt.verdict) {
    case Verdict::hit:
      return {fmt::format("HIT {}", parts[receipt.contact.part % parts.size()]), tested_color};
    case Verdict::refused:
      return {"REFUSED", alarm_color};
    default:
      if (receipt.shielded) return {"SHIELDED", shield_color};
      if (shot.too_late) return {"TOO LATE", rgb(0xFFB042)};
      // Most misses end at a wall, but only the rotor gets in the way unexpectedly.
      return {receipt.entity != 0 ? "BLOCKED" : "MISS", rgb(0xFFB042)};
  }
}

std::string details_of(const JudgedShot& shot) {
  const retcon::Receipt& receipt = shot.receipt;
  if (receipt.verdict == Verdict::refused) return to_text(receipt.refusal);
  std::string text = fmt::format("rewound {:.0f} ms", receipt.rewound_ms);
  if (shot.too_late) return text + ", but it was destroyed";
  if (const auto gap = shot.gap_metres()) text += fmt::format(", {:.3f} m from seen", *gap);
  if (receipt.replaced) return text + ", replaced";
  if (receipt.capped) return text + ", capped";
  return receipt.extrapolated ? text + ", extrapolated" : text;
}

bool passed_near(const Sight& sight, Vec2 target) {
  const Vec2 way = target - sight.from;
  const Vec2 along = heading(sight.angle);
  return length(way - along * std::max(dot(way, along), 0.0F)) < widest_miss;
}

// A hull, with a point at its front.
void draw_outline(Canvas& canvas, const retcon::Pose& pose, double width, Color color) {
  const double angle = 2 * std::atan2(pose.rotation.z, pose.rotation.w);
  const Canvas::Transform placed(canvas, point(flat(pose.position)), {1, 1}, angle);
  const auto [x, y] = point(half_hull);
  canvas.line({{x, y}, {-x, y}, {-x, -y}, {x, -y}, {x, y}, {x, 0.35}, {x + 0.3, 0}, {x, -0.35}},
              width, color);
}

// Filled, so that it shows when the outline of the pose tested lies exactly on it.
void draw_ghost(Canvas& canvas, const Tank& tank, Color color) {
  {
    const Canvas::Transform placed(canvas, point(tank.position), {1, 1}, tank.hull);
    canvas.rectangle(point(half_hull) * -1, point(half_hull) * 2, color.faded(0.45));
  }
  const Point at = point(tank.position);
  canvas.line({at, at + polar(tank.turret, barrel_length - barrel_radius)}, 1.5 * barrel_radius,
              color);
  canvas.circle(at, 0.45, color);
}

void draw_poses_of(Canvas& canvas, const JudgedShot& shot, const Tank& seen, double opacity) {
  const retcon::Receipt& receipt = shot.receipt;
  const Point from = point(shot.sight.from);
  const Point at = point(seen.position);
  const bool touched = receipt.verdict != Verdict::miss;
  const Point end =
      touched ? point(flat(receipt.contact.point)) : from + polar(shot.sight.angle, beam_range);
  canvas.line({from, end}, 0.05, white.faded(0.35 * opacity));
  canvas.line({at, point(flat(receipt.present.position))}, 0.05,
              present_color.faded(0.6 * opacity));
  draw_outline(canvas, receipt.present, 0.09, present_color.faded(0.9 * opacity));
  draw_ghost(canvas, seen, seen_color.faded(0.75 * opacity));
  draw_outline(canvas, receipt.tested, 0.1, tested_color.faded(opacity));

  const Wording verdict = verdict_of(shot);
  if (touched) canvas.circle(end, 0.15, verdict.color.faded(opacity));
  const Canvas::Transform in_pixels(canvas, at, Point{1, 1} * (1 / pixels_per_metre));
  canvas.text(fmt::format("{}  {:.0f} ms", verdict.text, receipt.rewound_ms),
              {0, at.y > 9 ? -36 : 46.0},
              {.size = 14, .outline_width = 2, .outline = ink.faded(opacity)},
              verdict.color.faded(opacity));
}

}  // namespace

void draw_hit_markers(Canvas& canvas, const ShotLog& log, const retcon::View& view,
                      double seconds) {
  for (const JudgedShot& shot : log.recent()) {
    const double share = (seconds - shot.judged_seconds) / marker_seconds;
    const auto victim = view.find<Tank>(shot.receipt.entity);
    if (share >= 1 || !shot.receipt.hit() || !victim) continue;
    const Color color = shot.receipt.contact.part == engine_part ? alarm_color : white;
    const double opacity = 1 - share * share;
    const Point at = point(victim->position);
    for (int arm = 0; arm < 4; ++arm) {
      const Point way = polar((arm + 0.5) * pi / 2, 1 + 0.5 * std::sqrt(share));
      canvas.line({at + way * 0.7, at + way * 1.35}, 0.34, ink.faded(opacity));
      canvas.line({at + way * 0.7, at + way * 1.35}, 0.18, color.faded(opacity));
    }
  }
}

void draw_poses(Canvas& canvas, const ShotLog& log, double seconds) {
  for (const JudgedShot& shot : log.recent()) {
    const double left = 1 - (seconds - shot.judged_seconds) / poses_seconds;
    if (left <= 0 || !shot.seen || !passed_near(shot.sight, shot.seen->position)) continue;
    draw_poses_of(canvas, shot, *shot.seen, std::min(1.5 * left, 1.0));
  }
}

void draw_receipts(Canvas& canvas, const ShotLog& log, Point corner) {
  constexpr double pitch = 16;
  constexpr window::TextStyle style = {.size = 13, .anchor = 0};
  if (log.recent().empty()) return;
  const auto rows = static_cast<double>(log.recent().size());
  canvas.rounded(corner, {340, pitch * (rows + 1) + 9}, 5, ink.faded(0.55));
  Point at = corner + Point{8, pitch};
  canvas.text("YOUR BEAMS", at, style, white.faded(0.6));
  Point key = at + Point{80, 0};
  for (const auto& [name, color] :
       {Wording{"seen", seen_color}, {"tested", tested_color}, {"present", present_color}}) {
    canvas.rectangle(key + Point{0, -6}, {12, 3}, color);
    canvas.text(name, key + Point{16, 0}, style, color);
    key.x += 66;
  }
  for (const JudgedShot& shot : log.recent()) {
    at.y += pitch;
    const Wording verdict = verdict_of(shot);
    canvas.text(verdict.text, at, style, verdict.color);
    canvas.text(details_of(shot), at + Point{80, 0}, style, white.faded(0.85));
  }
}

}  // namespace arena
