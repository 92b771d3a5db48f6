#include "window/canvas.hpp"

#include <algorithm>
#include <numbers>

#include "window/fonts.hpp"

namespace window {

using std::numbers::pi;

Paint::Paint(Color color)
    : pattern_(cairo_pattern_create_rgba(color.red, color.green, color.blue, color.alpha)) {}

Paint::Paint(Point from, Point to, std::initializer_list<Color> colors)
    : Paint(cairo_pattern_create_linear(from.x, from.y, to.x, to.y), colors) {}

Paint Paint::radial(Point centre, double radius, std::initializer_list<Color> colors) {
  return {cairo_pattern_create_radial(centre.x, centre.y, 0, centre.x, centre.y, radius), colors};
}

Paint::Paint(cairo_pattern_t* gradient, std::initializer_list<Color> colors) : pattern_(gradient) {
  double index = 0;
  for (const Color& color : colors) {
    cairo_pattern_add_color_stop_rgba(gradient, index++ / static_cast<double>(colors.size() - 1),
                                      color.red, color.green, color.blue, color.alpha);
  }
}

Canvas::Transform::Transform(Canvas& canvas, Point origin, Point scale, double radians)
    : saved_(canvas.cairo_.get()) {
  cairo_save(saved_.get());
  cairo_translate(saved_.get(), origin.x, origin.y);
  cairo_scale(saved_.get(), scale.x, scale.y);
  cairo_rotate(saved_.get(), radians);
}

Canvas::Canvas(int width, int height)
    : surface_(cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height)),
      cairo_(cairo_create(surface_.get())) {
  // Edges are most of the cost of a frame, and the eye cannot tell these from the defaults.
  cairo_set_antialias(cairo_.get(), CAIRO_ANTIALIAS_FAST);
  cairo_set_tolerance(cairo_.get(), 0.25);
  cairo_set_line_cap(cairo_.get(), CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_ROUND);
}

void Canvas::rectangle(Point corner, Point size, const Paint& paint) {
  cairo_rectangle(cairo_.get(), corner.x, corner.y, size.x, size.y);
  fill(paint);
}

void Canvas::rounded(Point corner, Point size, double radius, const Paint& paint) {
  const Point low = corner + Point{radius, radius};
  const Point high = corner + size - Point{radius, radius};
  double from = 0;
  for (const Point centre : {high, {low.x, high.y}, low, {high.x, low.y}}) {
    cairo_arc(cairo_.get(), centre.x, centre.y, radius, from, from + pi / 2);
    from += pi / 2;
  }
  fill(paint);
}

void Canvas::polygon(const std::vector<Point>& corners, const Paint& paint) {
  trace(corners);
  fill(paint);
}

void Canvas::blob(const std::vector<Point>& corners, const Paint& paint) {
  Point from = mix(corners.back(), corners.front(), 0.5);
  cairo_move_to(cairo_.get(), from.x, from.y);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point to = mix(corners[i], corners[(i + 1) % corners.size()], 0.5);
    const Point leave = mix(from, corners[i], 0.7);
    const Point arrive = mix(to, corners[i], 0.7);
    cairo_curve_to(cairo_.get(), leave.x, leave.y, arrive.x, arrive.y, to.x, to.y);
    from = to;
  }
  fill(paint);
}

void Canvas::circle(Point centre, double radius, const Paint& paint) {
  cairo_arc(cairo_.get(), centre.x, centre.y, radius, 0, 2 * pi);
  fill(paint);
}

void Canvas::ellipse(Point centre, Point radii, const Paint& paint) {
  // A scale of zero would leave Cairo in an error state for good.
  if (radii.x <= 0 || radii.y <= 0) return;
  {
    const Transform stretched(*this, centre, radii);
    cairo_arc(cairo_.get(), 0, 0, 1, 0, 2 * pi);
  }
  fill(paint);
}

void Canvas::capsule(Point from, double from_radius, Point to, double to_radius,
                     const Paint& paint) {
  const double heading = angle_of(to - from);
  const double taper = (from_radius - to_radius) / std::max(length(to - from), 1e-6);
  const double spread = std::acos(std::clamp(taper, -1.0, 1.0));
  cairo_arc(cairo_.get(), from.x, from.y, from_radius, heading + spread, heading - spread + 2 * pi);
  cairo_arc(cairo_.get(), to.x, to.y, to_radius, heading - spread, heading + spread);
  fill(paint);
}

void Canvas::line(const std::vector<Point>& points, double width, const Paint& paint) {
  trace(points);
  stroke(width, paint);
}

void Canvas::arc(Point centre, double radius, double from_radians, double to_radians, double width,
                 const Paint& paint) {
  cairo_arc(cairo_.get(), centre.x, centre.y, radius, from_radians, to_radians);
  stroke(width, paint);
}

void Canvas::glow(Point centre, double radius, Color color) {
  cairo_set_operator(cairo_.get(), CAIRO_OPERATOR_ADD);
  haze(centre, radius, color);
  cairo_set_operator(cairo_.get(), CAIRO_OPERATOR_OVER);
}

void Canvas::haze(Point centre, double radius, Color color) {
  cairo_t* cairo = cairo_.get();
  // In even steps, so that a radius that changes in each frame needs few discs.
  const auto in_pixels = [&](Point reach) {
    cairo_user_to_device_distance(cairo, &reach.x, &reach.y);
    return 2 * static_cast<int>(length(reach) / 2) + 2;
  };
  const int across = in_pixels({radius, 0});
  const int down = in_pixels({0, radius});
  auto& disc = soft_discs_[{across, down}];
  if (!disc) {
    disc.reset(cairo_image_surface_create(CAIRO_FORMAT_A8, 2 * across, 2 * down));
    const Owned<cairo_t, cairo_destroy> brush(cairo_create(disc.get()));
    const Paint fading = Paint::radial(
        {1, 1}, 1, {white, white.faded(0.5), white.faded(0.2), white.faded(0.05), white.faded(0)});
    cairo_scale(brush.get(), across, down);
    cairo_set_source(brush.get(), fading.pattern_.get());
    cairo_paint(brush.get());
  }
  cairo_user_to_device(cairo, &centre.x, &centre.y);
  cairo_save(cairo);
  cairo_identity_matrix(cairo);
  cairo_set_source_rgba(cairo, color.red, color.green, color.blue, color.alpha);
  cairo_mask_surface(cairo, disc.get(), std::round(centre.x) - across, std::round(centre.y) - down);
  cairo_restore(cairo);
}

void Canvas::text(const std::string& text, Point at, const TextStyle& style, const Paint& paint) {
  cairo_t* cairo = cairo_.get();
  // Cairo stops drawing for good once it is given bad UTF-8, which a peer's message may hold.
  std::string ascii = text;
  std::replace_if(
      ascii.begin(), ascii.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  // So that no canvas holds on to a font, which the window releases when it closes.
  const Transform unchanged(*this, {});
  cairo_select_font_face(cairo, font_family,
                         style.italic ? CAIRO_FONT_SLANT_ITALIC : CAIRO_FONT_SLANT_NORMAL,
                         CAIRO_FONT_WEIGHT_BOLD);
  cairo_set_font_size(cairo, style.size);
  cairo_text_extents_t extents;
  cairo_text_extents(cairo, ascii.c_str(), &extents);
  const Point start = {at.x - extents.x_advance * style.anchor, at.y};
  if (style.outline_width > 0) {
    cairo_move_to(cairo, start.x, start.y);
    cairo_text_path(cairo, ascii.c_str());
    stroke(2 * style.outline_width, style.outline);
  }
  cairo_move_to(cairo, start.x, start.y);
  cairo_set_source(cairo, paint.pattern_.get());
  cairo_show_text(cairo, ascii.c_str());
  cairo_new_path(cairo);
}

void Canvas::stamp(const Canvas& picture, Point corner) {
  cairo_set_source_surface(cairo_.get(), picture.surface_.get(), std::round(corner.x),
                           std::round(corner.y));
  cairo_paint(cairo_.get());
}

const unsigned char* Canvas::pixels() const {
  cairo_surface_flush(surface_.get());
  return cairo_image_surface_get_data(surface_.get());
}

int Canvas::row_bytes() const { return cairo_image_surface_get_stride(surface_.get()); }

void Canvas::trace(const std::vector<Point>& points) {
  for (const Point& point : points) cairo_line_to(cairo_.get(), point.x, point.y);
}

void Canvas::fill(const Paint& paint) {
  cairo_set_source(cairo_.get(), paint.pattern_.get());
  cairo_fill(cairo_.get());
}

void Canvas::stroke(double width, const Paint& paint) {
  cairo_set_source(cairo_.get(), paint.pattern_.get());
  cairo_set_line_width(cairo_.get(), width);
  cairo_stroke(cairo_.get());
}

}  // namespace window
