// Points and colours for drawing. They are floating point, so no game's step may use them.
#pragma once

#include <cmath>
#include <cstdint>

namespace window {

struct Point {
  double x = 0;
  double y = 0;
};

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
constexpr Point operator*(Point a, double scale) { return {a.x * scale, a.y * scale}; }

inline double length(Point a) { return std::hypot(a.x, a.y); }
inline double angle_of(Point a) { return std::atan2(a.y, a.x); }
inline Point polar(double radians, double radius) {
  return {radius * std::cos(radians), radius * std::sin(radians)};
}

struct Color {
  double red = 0;
  double green = 0;
  double blue = 0;
  double alpha = 1;

  [[nodiscard]] constexpr Color faded(double opacity) const {
    return {red, green, blue, alpha * opacity};
  }
};

constexpr Color rgb(std::uint32_t hex) {
  return {(hex >> 16 & 0xFF) / 255.0, (hex >> 8 & 0xFF) / 255.0, (hex & 0xFF) / 255.0};
}

inline constexpr Color white = rgb(0xFFFFFF);

// `from` at 0 and `to` at 1.
constexpr double mix(double from, double to, double share) { return from + (to - from) * share; }
constexpr Point mix(Point from, Point to, double share) { return from + (to - from) * share; }
constexpr Color mix(Color from, Color to, double share) {
  return {mix(from.red, to.red, share), mix(from.green, to.green, share),
          mix(from.blue, to.blue, share), mix(from.alpha, to.alpha, share)};
}

}  // namespace window
