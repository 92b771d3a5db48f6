// A picture in memory, drawn with Cairo: smooth edges, and the same with or without a GPU.
#pragma once

#include <cairo.h>

#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "window/geometry.hpp"
#include "window/owned.hpp"

namespace window {

// What a shape is filled with.
class Paint {
 public:
  Paint(Color color);
  // A gradient through evenly spaced colours.
  Paint(Point from, Point to, std::initializer_list<Color> colors);
  static Paint radial(Point centre, double radius, std::initializer_list<Color> colors);

 private:
  friend class Canvas;
  Paint(cairo_pattern_t* gradient, std::initializer_list<Color> colors);
  Owned<cairo_pattern_t, cairo_pattern_destroy> pattern_;
};

struct TextStyle {
  double size = 20;
  double anchor = 0.5;  // which part lies at the point: 0 is the left end and 1 the right
  bool italic = false;
  double outline_width = 0;
  Color outline = {};
};

class Canvas {
 public:
  // Moves, scales and turns all that is drawn while it lives.
  class Transform {
   public:
    Transform(Canvas& canvas, Point origin, Point scale = {1, 1}, double radians = 0);

   private:
    Owned<cairo_t, cairo_restore> saved_;
  };

  // It starts transparent.
  Canvas(int width, int height);

  void rectangle(Point corner, Point size, const Paint& paint);
  void rounded(Point corner, Point size, double radius, const Paint& paint);
  void polygon(const std::vector<Point>& corners, const Paint& paint);
  // A closed curve that rounds off each corner.
  void blob(const std::vector<Point>& corners, const Paint& paint);
  void circle(Point centre, double radius, const Paint& paint);
  void ellipse(Point centre, Point radii, const Paint& paint);
  // Two circles and all between them.
  void capsule(Point from, double from_radius, Point to, double to_radius, const Paint& paint);
  void line(const std::vector<Point>& points, double width, const Paint& paint);
  void arc(Point centre, double radius, double from_radians, double to_radians, double width,
           const Paint& paint);
  // Adds light that fades out towards `radius`.
  void glow(Point centre, double radius, Color color);
  // Covers with a colour that fades out likewise.
  void haze(Point centre, double radius, Color color);
  // On a baseline through `at`. Bytes that are not printable ASCII show as "?".
  void text(const std::string& text, Point at, const TextStyle& style, const Paint& paint);
  // Copies to whole pixels, which is many times faster than between them.
  void stamp(const Canvas& picture, Point corner);

  // Premultiplied ARGB, 32 bits each.
  [[nodiscard]] const unsigned char* pixels() const;
  [[nodiscard]] int row_bytes() const;

 private:
  void trace(const std::vector<Point>& points);
  void fill(const Paint& paint);
  void stroke(double width, const Paint& paint);

  Owned<cairo_surface_t, cairo_surface_destroy> surface_;
  Owned<cairo_t, cairo_destroy> cairo_;
  // For haze, by radii in pixels. Copying one is many times faster than a radial gradient.
  std::map<std::pair<int, int>, Owned<cairo_surface_t, cairo_surface_destroy>> soft_discs_;
};

}  // namespace window
