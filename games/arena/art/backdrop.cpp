#include "arena/art/backdrop.hpp"

#include "arena/map.hpp"
#include "retcon/random.hpp"

namespace arena {
namespace {

using retcon::Random;

constexpr Color steel = rgb(0x27324A);
constexpr Color concrete = rgb(0x66759A);
constexpr Color hazard = rgb(0xF2B53C);
constexpr Point floor_corner = {-half_floor.x, -half_floor.y};
constexpr Point floor_size = floor_corner * -2;

// The lights are cold at one end and warm at the other.
Color light_at(double x) { return x < 0 ? rgb(0x2FD4FF) : rgb(0xFF8A3D); }

Point anywhere(Random& random) {
  return floor_corner + Point{floor_size.x * random.unit(), floor_size.y * random.unit()};
}

void paint_plate(Canvas& canvas, Point corner, Random& random) {
  const Color face = mix(steel, rgb(0x1B2338), 0.7 * random.unit());
  canvas.rectangle(corner + Point{0.05, 0.05}, {1.95, 1.95}, mix(face, white, 0.05));
  canvas.rectangle(corner + Point{0.1, 0.1}, {1.9, 1.9}, face);
  if (random.chance(0.05)) {
    for (int slot = 0; slot < 5; ++slot) {
      canvas.rectangle(corner + Point{0.4, 0.4 + 0.3 * slot}, {1.3, 0.1}, ink.faded(0.45));
    }
  } else if (random.chance(0.3)) {
    for (const Point rivet : {Point{0.3, 0.3}, {1.8, 0.3}, {0.3, 1.8}, {1.8, 1.8}}) {
      canvas.circle(corner + rivet, 0.05, white.faded(0.12));
    }
  }
}

void paint_floor(Canvas& canvas) {
  Random random(7);
  canvas.rectangle(floor_corner, floor_size, rgb(0x131929));
  for (int row = 0; 2 * row < floor_size.y; ++row) {
    for (int column = 0; 2 * column < floor_size.x; ++column) {
      paint_plate(canvas, floor_corner + Point{2.0 * column, 2.0 * row}, random);
    }
  }
  for (const double radius : {4.4, 4.8}) canvas.arc({}, radius, 0, 2 * pi, 0.1, white.faded(0.14));
  for (int dash = 0; dash < 24; ++dash) {
    canvas.arc({}, 3.7, (dash - 0.22) * pi / 12, (dash + 0.22) * pi / 12, 0.16, hazard.faded(0.3));
  }
  for (const double side : {-1, 1}) {
    canvas.line({{0, 4.8 * side}, {0, half_floor.y * side}}, 0.1, white.faded(0.14));
  }
  for (const Vec2 start : starts) {
    for (int part = 0; part < 4; ++part) {
      canvas.arc(point(start), 1.3, (part + 0.25) * pi / 2, (part + 0.75) * pi / 2, 0.09,
                 light_at(start.x).faded(0.28));
    }
  }
  for (int stain = 0; stain < 50; ++stain) {
    const Point at = anywhere(random);
    canvas.haze(at, 1 + 3 * random.unit(), ink.faded(0.35));
  }
  for (int scratch = 0; scratch < 160; ++scratch) {
    const Point at = anywhere(random);
    canvas.line({at, at + polar(2 * pi * random.unit(), 0.2 + 0.6 * random.unit())}, 0.04,
                white.faded(0.06));
  }
  for (const double side : {-1, 1}) canvas.glow({22 * side, 0}, 22, light_at(side).faded(0.13));
}

void paint_shadow(Canvas& canvas, const Wall& wall) {
  const Point low = point(wall.low);
  const Point high = point(wall.high);
  canvas.glow(mix(low, high, 0.5), 2 + length(high - low) / 2,
              light_at(low.x + high.x).faded(0.16));
  for (int layer = 1; layer <= 6; ++layer) {
    const Point cast = shadow_offset * (0.45 * layer);
    canvas.polygon({low,
                    {high.x, low.y},
                    Point{high.x, low.y} + cast,
                    high + cast,
                    Point{low.x, high.y} + cast,
                    {low.x, high.y}},
                   ink.faded(0.15));
  }
}

void paint_wall(Canvas& canvas, const Wall& wall) {
  const Point low = point(wall.low);
  const Point high = point(wall.high);
  const Point size = high - low;
  const Point middle = mix(low, high, 0.5);
  const Point bevel = {0.2, 0.2};
  canvas.rounded(low - bevel * 0.25, size + bevel * 0.5, 0.2, ink);
  canvas.rounded(low, size, 0.15, mix(concrete, ink, 0.55));
  canvas.polygon({low,
                  {high.x, low.y},
                  Point{high.x - bevel.x, low.y + bevel.y},
                  Point{low.x + bevel.x, high.y - bevel.y},
                  {low.x, high.y}},
                 mix(concrete, white, 0.3));
  canvas.rectangle(low + bevel, size - bevel * 2,
                   Paint(low, high, {concrete, mix(concrete, steel, 0.55)}));

  const Color light = middle.x == 0 ? rgb(0xB98CFF) : light_at(middle.x);
  const Color core = mix(light, white, 0.55);
  if (size.x == size.y) {
    const double radius = 0.3 * size.x;
    canvas.circle(middle, radius + 0.2, mix(steel, ink, 0.5));
    canvas.glow(middle, 2.2 * radius, light.faded(0.55));
    canvas.arc(middle, radius, 0, 2 * pi, 0.1, core);
    for (int blade = 0; blade < 6; ++blade) {
      canvas.polygon({middle, middle + polar((blade + 0.2) * pi / 3, 0.8 * radius),
                      middle + polar((blade + 0.75) * pi / 3, 0.8 * radius)},
                     ink.faded(0.7));
    }
    canvas.circle(middle, 0.2 * radius, core);
    return;
  }
  const Point reach = size.x > size.y ? Point{size.x / 2 - 0.75, 0} : Point{0, size.y / 2 - 0.75};
  canvas.line({middle - reach, middle + reach}, 0.5, mix(steel, ink, 0.6));
  canvas.line({middle - reach, middle + reach}, 0.3, light.faded(0.55));
  canvas.line({middle - reach, middle + reach}, 0.1, core);
}

void paint_border(Canvas& canvas) {
  for (const double side : {-1, 1}) {
    const Canvas::Transform turned(canvas, {}, {side, side});
    const Point& corner = floor_corner;
    const Color dark = ink.faded(side > 0 ? 0.7 : 0.3);
    canvas.rectangle(corner, {floor_size.x, 1},
                     Paint(corner, corner + Point{0, 1}, {dark, ink.faded(0)}));
    canvas.rectangle(corner, {1, floor_size.y},
                     Paint(corner, corner + Point{1, 0}, {dark, ink.faded(0)}));
    canvas.rectangle(corner - Point{1, 10}, {floor_size.x + 2, 9}, rgb(0x0B0E1B));
    canvas.rectangle(corner - Point{1, 1}, {floor_size.x + 2, 1}, mix(concrete, ink, 0.55));
    canvas.rectangle(corner - Point{1, 1}, {1, floor_size.y + 2}, mix(concrete, ink, 0.55));
    canvas.rectangle(corner - Point{0.1, 0.1}, {floor_size.x + 0.2, 0.1}, concrete);
    canvas.rectangle(corner - Point{0.1, 0.1}, {0.1, floor_size.y + 0.2}, concrete);
    for (int stripe = -8; stripe < 8; ++stripe) {
      const Point at = {0.8 * stripe, corner.y - 0.25};
      canvas.polygon({at, at + Point{0.4, 0}, at + Point{0.8, -0.5}, at + Point{0.4, -0.5}},
                     hazard.faded(0.8));
    }
    for (const double x : {-28, -20, -12, 12, 20, 28}) {
      const Point at = {x, corner.y - 0.5};
      canvas.glow(at, 3.2, light_at(x * side).faded(0.3));
      canvas.line({at - Point{0.7, 0}, at + Point{0.7, 0}}, 0.2,
                  mix(light_at(x * side), white, 0.6));
    }
  }
}

}  // namespace

Canvas paint_backdrop() {
  Canvas canvas(static_cast<int>(backdrop_size.x), static_cast<int>(backdrop_size.y));
  {
    const Canvas::Transform in_metres(canvas, backdrop_size * 0.5,
                                      {pixels_per_metre, pixels_per_metre});
    paint_floor(canvas);
    for (const Wall& wall : walls) paint_shadow(canvas, wall);
    for (const Wall& wall : walls) paint_wall(canvas, wall);
    paint_border(canvas);
  }
  return canvas;
}

}  // namespace arena
