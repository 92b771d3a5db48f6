#include "duel/art/backdrop.hpp"

#include <numbers>
#include <vector>

#include "retcon/random.hpp"

namespace duel {
namespace {

using retcon::Random;
using std::numbers::pi;
using window::polar;

// Layers are wider than the screen, so that they can slide.
constexpr int margin = 60;
constexpr int layer_width = static_cast<int>(screen_width) + 2 * margin;
constexpr int layer_height = 720;
constexpr double middle = layer_width / 2.0;
constexpr int horizon_y = 478;
constexpr int hills_top = 130;
constexpr Point sun = {middle, 305};
constexpr Color lamplight = rgb(0xFFB454);
constexpr Color blossom = rgb(0xFF9CC0);
constexpr Color timber = rgb(0x1E0F2E);

void paint_ridge(Canvas& canvas, std::uint64_t seed, double base_y, double height, Color top,
                 Color mist) {
  Random random(seed);
  const double shift = 9 * random.unit();
  std::vector<Point> outline = {{0, horizon_y}};
  for (int x = 0; x <= layer_width; x += 20) {
    // Low in the middle, where the sun sets.
    const double valley = 0.3 + 0.7 * std::abs(x - middle) / middle;
    const double peaks = 1 - 0.55 * std::abs(std::sin(x / 120.0 + shift)) -
                         0.2 * std::abs(std::sin(x / 47.0 + 2 * shift)) + 0.06 * random.unit();
    outline.push_back({1.0 * x, base_y - height * valley * peaks});
  }
  outline.push_back({layer_width, horizon_y});
  canvas.polygon(outline, Paint({0, base_y - 0.6 * height}, {0, base_y + 50}, {top, mist}));
}

void paint_sky(Canvas& canvas) {
  canvas.rectangle(
      {}, {layer_width, horizon_y},
      Paint({}, {0, 400},
            {rgb(0x120C33), rgb(0x33185C), rgb(0x7A2672), rgb(0xD2486C), rgb(0xFF9460)}));
  Random random(7);
  for (int i = 0; i < 110; ++i) {
    const Point star = {layer_width * random.unit(), 200 * random.unit()};
    canvas.circle(star, 0.5 + random.unit(), white.faded(0.8 - star.y / 250));
  }
  canvas.glow(sun, 400, rgb(0xFF7A3C).faded(0.55));
  canvas.circle(sun, 132, Paint({0, sun.y - 132}, {0, sun.y + 90}, {rgb(0xFFF1BE), rgb(0xFF9B52)}));
  for (int i = 0; i < 15; ++i) {
    const Point at = {layer_width * random.unit(), 140 + 170 * random.unit()};
    const double span = 60 + 110 * random.unit();
    const Color tint = mix(rgb(0x8E3380), rgb(0xFF9A7C), (at.y - 140) / 170).faded(0.6);
    canvas.ellipse(at, {span, 5}, tint);
    canvas.ellipse(at + Point{span / 3, -7}, {span / 2, 5}, tint);
  }
  paint_ridge(canvas, 3, 385, 220, rgb(0x7C2F7C), rgb(0xEE7672));
}

void paint_roof(Canvas& canvas, Point eaves, double half_width, double height, Color color) {
  std::vector<Point> outline = {eaves + Point{0.8 * half_width, 4},
                                eaves + Point{-0.8 * half_width, 4}};
  for (int i = -10; i <= 10; ++i) {
    const double out = std::abs(i) / 10.0;
    const double rise = height * (1 - out) * (1 - out) + 9 * std::pow(out, 6);
    outline.push_back(eaves + Point{half_width * i / 10, -rise});
  }
  canvas.polygon(outline, color);
}

void paint_pagoda(Canvas& canvas, Point base, double scale, Color color) {
  const Canvas::Transform placed(canvas, base, {scale, scale});
  canvas.line({{0, -200}, {0, -272}}, 3, color);
  for (int storey = 0; storey < 5; ++storey) {
    const double half = 40 - 5.0 * storey;
    const double eaves_y = -42.0 * (storey + 1);
    canvas.rectangle({-half, eaves_y}, {2 * half, 44}, color);
    paint_roof(canvas, {0, eaves_y}, half + 32, 32, color);
    for (const double x : {-13.0, -3.0, 7.0}) {
      canvas.rectangle({x, eaves_y + 9}, {6, 11}, lamplight.faded(0.85));
    }
  }
}

void paint_hills(Canvas& canvas) {
  const Canvas::Transform cropped(canvas, {0, -hills_top});
  paint_pagoda(canvas, {420, 425}, 0.5, rgb(0x62286F));
  paint_ridge(canvas, 11, 425, 170, rgb(0x4F2168), rgb(0xB94B78));
  paint_pagoda(canvas, {1090, 452}, 1.05, rgb(0x2F1650));
  constexpr Color forest = rgb(0x35184F);
  canvas.rectangle({0, horizon_y - 44}, {layer_width, 44}, forest);
  Random random(5);
  for (int x = 0; x < layer_width; x += 11) {
    const double outward = std::abs(x - middle) / middle;
    const double height = 50 + 60 * outward * outward + 26 * random.unit();
    for (int tier = 0; tier < 4; ++tier) {
      const Point tip = {1.0 * x, horizon_y - height + 10 * tier};
      const Point skirt = {7 + 5.0 * tier, 22 + 5.0 * tier};
      canvas.polygon({tip, tip + skirt, tip + Point{-skirt.x, skirt.y}}, forest);
    }
  }
}

void paint_floor(Canvas& canvas) {
  canvas.rectangle({0, horizon_y}, {layer_width, layer_height - horizon_y},
                   Paint({0, horizon_y}, {0, 680}, {rgb(0x6A3060), rgb(0x3A1C48), rgb(0x170D29)}));
  {
    const Canvas::Transform flat(canvas, {middle, horizon_y + 34}, {1, 0.12});
    canvas.glow({}, 560, rgb(0xFF8A4C).faded(0.6));
  }
  const Color joint = timber.faded(0.4);
  for (int x = -900; x <= 900; x += 75) {
    canvas.line({{middle + x, horizon_y}, {middle + 3.6 * x, layer_height}}, 1.5, joint);
  }
  for (int row = 1; row < 8; ++row) {
    canvas.rectangle({0, horizon_y + 8.0 * row + 4.0 * row * row}, {layer_width, 1}, joint);
  }
}

void paint_railing(Canvas& canvas) {
  for (const double y : {horizon_y - 44.0, horizon_y - 26.0, horizon_y - 5.0}) {
    canvas.rectangle({0, y}, {layer_width, 6}, timber);
    canvas.rectangle({0, y}, {layer_width, 1}, rgb(0xE0706C));
  }
  for (int post = -5; post < 5; ++post) {
    const double x = middle + 75 + 150 * post;
    canvas.rectangle({x - 6, horizon_y - 54}, {12, 56}, timber);
    canvas.capsule({x, horizon_y - 59}, 7, {x, horizon_y - 69}, 1, timber);
  }
}

void paint_lantern(Canvas& canvas, Point base) {
  const Canvas::Transform placed(canvas, base);
  canvas.polygon(
      {{-26, 0}, {-10, -14}, {-8, -70}, {-24, -84}, {24, -84}, {8, -70}, {10, -14}, {26, 0}},
      timber);
  canvas.rectangle({-17, -116}, {34, 34}, timber);
  canvas.rectangle({-11, -108}, {22, 20}, rgb(0xFFE3A0));
  canvas.rectangle({-1, -108}, {2, 20}, timber);
  paint_roof(canvas, {0, -116}, 40, 28, timber);
  canvas.glow({0, -98}, 90, lamplight.faded(0.6));
}

void grow_branch(Canvas& canvas, Random& random, Point from, double heading, int depth,
                 std::vector<Point>& twigs) {
  const Point to = from + polar(heading, 22 + 11 * depth * (0.7 + 0.5 * random.unit()));
  canvas.capsule(from, 0.8 + 0.45 * depth * depth, to, 0.8 + 0.45 * (depth - 1) * (depth - 1),
                 timber);
  if (depth <= 3) twigs.push_back(to);
  if (depth == 1) return;
  for (const double side : {-1.0, 1.0}) {
    grow_branch(canvas, random, to, heading + side * (0.25 + 0.4 * random.unit()), depth - 1,
                twigs);
  }
}

void paint_cherry_tree(Canvas& canvas, Point base) {
  Random random(12);
  std::vector<Point> twigs;
  grow_branch(canvas, random, base, -pi / 2 + 0.22, 6, twigs);
  for (const Color color : {rgb(0x8A2F74), rgb(0xD2578F), blossom}) {
    for (const Point twig : twigs) {
      for (int i = 0; i < 7; ++i) {
        const Point at = twig + polar(2 * pi * random.unit(), 24 * random.unit());
        canvas.circle(at + Point{0, -10 * color.green},
                      (3 + 6 * random.unit()) * (1.3 - color.green), color);
      }
    }
  }
}

void draw_petals(Canvas& canvas, double seconds) {
  Random random(9);
  for (int i = 0; i < 30; ++i) {
    const double speed = 0.6 + random.unit();
    const double x = std::fmod(screen_width * random.unit() + 60 * speed * seconds, screen_width);
    const double y = std::fmod(floor_y * random.unit() + 34 * speed * seconds, floor_y);
    const Canvas::Transform tumbling(canvas, {x + 14 * std::sin(seconds + i), y}, {speed, speed},
                                     2 * speed * seconds + i);
    canvas.ellipse({}, {3.6, 1.8}, blossom.faded(0.8));
  }
}

}  // namespace

Backdrop::Backdrop()
    : sky_(layer_width, horizon_y),
      hills_(layer_width, horizon_y - hills_top),
      terrace_(layer_width, layer_height) {
  paint_sky(sky_);
  paint_hills(hills_);
  paint_cherry_tree(terrace_, {margin + 14, horizon_y});
  paint_floor(terrace_);
  paint_railing(terrace_);
  for (const double side : {-1.0, 1.0}) {
    paint_lantern(terrace_, {middle + side * 570, horizon_y + 18});
  }
}

void Backdrop::draw(Canvas& canvas, double focus_x, double seconds) const {
  // The terrace stays put under the fighters' feet, so the distance moves with them instead.
  canvas.stamp(sky_, {0.08 * focus_x - margin, 0});
  canvas.stamp(hills_, {0.04 * focus_x - margin, hills_top});
  canvas.stamp(terrace_, {-margin, 0});
  draw_petals(canvas, seconds);
}

}  // namespace duel
