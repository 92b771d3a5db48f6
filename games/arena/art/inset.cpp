#include "arena/art/inset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "arena/map.hpp"

namespace arena {
namespace {

constexpr double inset_zoom = 0.7;
constexpr double inset_margin = 26;
constexpr double caption_height = 28;

Point clamped(Point at, Point most) {
  return {std::clamp(at.x, -most.x, most.x), std::clamp(at.y, -most.y, most.y)};
}

}  // namespace

// Between the two, but never so far that the killer or the floor leaves the picture.
void Inset::aim_camera(const retcon::View& view, int killer, int victim) {
  constexpr Point reach = size * (0.5 / inset_zoom / pixels_per_metre);
  const auto from = view.controlled_by<Tank>(killer);
  const auto to = view.controlled_by<Tank>(victim);
  if (!from || !to) return;
  const Point half_way = point(to->position - from->position) * 0.5;
  focus_ = clamped(point(from->position) + clamped(half_way, reach - Point{2, 2}),
                   point(half_floor) + Point{1, 1} - reach);
}

void Inset::draw(Canvas& canvas, const window::Frame& frame, const KillCam::Showing& showing,
                 int victim) {
  const Kill& kill = showing.kill;
  const retcon::View view = showing.match.view();
  aim_camera(view, kill.killer, victim);
  {
    const Canvas::Transform zoomed(picture_, size * 0.5, {inset_zoom, inset_zoom});
    scene_.draw_around(picture_, focus_, view, frame.seconds, kill.killer);
  }
  if (const auto target = view.controlled_by<Tank>(victim)) {
    const Point below = point(target->position) + Point{0, 2.4} - focus_;
    picture_.text("YOU", size * 0.5 + below * (inset_zoom * pixels_per_metre),
                  {.size = 14, .outline_width = 2, .outline = ink}, livery_of(victim).color);
  }

  // It keeps to the side away from the player's own tank.
  if (const auto own = frame.view.controlled_by<Tank>(victim)) {
    if (!on_left_ || std::abs(own->position.x) > 6) on_left_ = own->position.x > 0;
  }
  const Point corner = {
      on_left_.value_or(false) ? inset_margin : screen_width - inset_margin - size.x,
      frame.bottom - inset_margin - 22 - size.y};
  const Livery& livery = livery_of(kill.killer);
  const Point top = corner - Point{0, caption_height};
  const Point whole = size + Point{0, caption_height + 22};
  canvas.rounded(top - Point{3, 3}, whole + Point{6, 6}, 6, livery.color);
  canvas.rectangle(top, whole, ink);
  canvas.stamp(picture_, corner);

  canvas.circle(top + Point{15, 14}, 5, alarm_color.faded(0.7 + 0.3 * std::sin(7 * frame.seconds)));
  canvas.text("KILL-CAM", top + Point{28, 21}, {.size = 18, .anchor = 0, .italic = true}, white);
  canvas.text(fmt::format("AS {} SAW IT", livery.name), top + Point{size.x - 8, 21},
              {.size = 18, .anchor = 1, .italic = true}, mix(livery.color, white, 0.3));

  constexpr double bar_width = size.x - 100;
  const Point bar = corner + Point{8, size.y + 9};
  const double played = std::clamp(showing.share_of(showing.match.stats().tick), 0.0, 1.0);
  canvas.rectangle(bar, {bar_width, 4}, white.faded(0.2));
  canvas.rectangle(bar, {bar_width * played, 4}, livery.color);
  canvas.circle(bar + Point{bar_width * showing.share_of(kill.tick), 2}, 4, alarm_color);
  canvas.text("TAB: SKIP", corner + size + Point{-8, 16}, {.size = 14, .anchor = 1},
              white.faded(0.8));
}

}  // namespace arena
