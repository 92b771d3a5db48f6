#include "duel/art/figure.hpp"

#include <algorithm>
#include <numbers>
#include <vector>

namespace duel {
namespace {

using std::numbers::pi;
using window::polar;

constexpr double leg_bone = 57;
constexpr double arm_bone = 42;
constexpr double torso_length = 70;
constexpr double outline = 2.4;
constexpr Color dusk = rgb(0x35195A);

Color shaded(Color color, double depth = 0.34) { return mix(color, dusk, depth); }

struct Limb {
  Point root, joint, end;
};

// Two bones of one length that reach as near to `target` as they can.
Limb reach(Point root, Point target, double bone, double bend_sign) {
  const double heading = angle_of(target - root);
  const double span = std::min(length(target - root), 2 * bone);
  const double bend = bend_sign * std::acos(span / (2 * bone));
  return {root, root + polar(heading + bend, bone), root + polar(heading, span)};
}

struct Knot {
  Point at;
  double radius;
};

// A chain of capsules with an ink edge, lit from above.
void draw_form(Canvas& canvas, const std::vector<Knot>& knots, Color color) {
  const auto pass = [&](double scale, double grow, Point shift, Color paint) {
    for (std::size_t i = 1; i < knots.size(); ++i) {
      const Knot& a = knots[i - 1];
      const Knot& b = knots[i];
      canvas.capsule(a.at + shift * a.radius, a.radius * scale + grow, b.at + shift * b.radius,
                     b.radius * scale + grow, paint);
    }
  };
  pass(1, outline, {}, ink);
  pass(1, 0, {}, shaded(color));
  pass(0.72, 0, {0.17, 0.21}, color);
}

void draw_patch(Canvas& canvas, std::vector<Point> corners, Color color) {
  corners.push_back(corners.front());
  canvas.line(corners, 2 * outline, ink);
  canvas.polygon(corners, color);
}

void draw_ribbon(Canvas& canvas, Point root, double heading, double span, double width,
                 double phase, Color color) {
  constexpr int segments = 7;
  std::vector<Point> edge;
  std::vector<Point> other_edge;
  for (int i = 0; i <= segments; ++i) {
    const double along = 1.0 * i / segments;
    const double turn = heading + 0.7 * along * std::sin(phase - 5 * along);
    const Point across = polar(turn + pi / 2, width * (1 - along * along * 0.9));
    edge.push_back(root + across);
    other_edge.push_back(root - across);
    root = root + polar(turn, span / segments);
  }
  edge.insert(edge.end(), other_edge.rbegin(), other_edge.rend());
  draw_patch(canvas, edge, color);
}

void draw_leg(Canvas& canvas, Point hip, Point foot, const Costume& costume, double depth) {
  const Limb leg = reach(hip, foot, leg_bone, 1);
  // A foot lies flat on the ground, and points along the shin once it is well clear.
  const double lifted = std::clamp((leg.end.y - 14) / 30, 0.0, 1.0);
  const double toe_heading = lifted * (angle_of(leg.end - leg.joint) + 0.7);
  const Point cuff = mix(leg.joint, leg.end, 0.6);
  draw_form(canvas, {{leg.end, 8}, {leg.end + polar(toe_heading - 0.15, 19), 5}},
            shaded(costume.skin, depth));
  draw_form(canvas, {{cuff, 9}, {mix(leg.joint, leg.end, 0.92), 7.5}}, shaded(costume.trim, depth));
  draw_form(canvas, {{leg.root, 19}, {leg.joint, 15}, {cuff, 13}}, shaded(costume.trousers, depth));
}

void draw_arm(Canvas& canvas, Point shoulder, Point hand, const Costume& costume, double depth) {
  const Limb arm = reach(shoulder, hand, arm_bone, -1);
  const Point wrist = mix(arm.joint, arm.end, 0.62);
  draw_form(canvas,
            {{arm.root, 11},
             {mix(arm.root, arm.joint, 0.55), 11.5},
             {arm.joint, 8},
             {mix(arm.joint, arm.end, 0.3), 9},
             {wrist, 7}},
            shaded(costume.skin, depth));
  draw_form(canvas, {{arm.root, 14}, {mix(arm.root, arm.joint, 0.22), 13}},
            shaded(costume.jacket, depth));
  draw_form(canvas, {{wrist, 7.5}, {mix(arm.joint, arm.end, 0.8), 7.5}, {arm.end, 11.5}},
            shaded(costume.trim, depth));
}

void draw_torso(Canvas& canvas, const Pose& pose, const Costume& costume) {
  const Canvas::Transform upright(canvas, pose.hip, {1, 1}, -pose.lean);
  draw_form(canvas, {{{1, 68}, 8}, {{4, 88}, 7.5}}, shaded(costume.skin, 0.15));
  draw_form(canvas, {{{0, 6}, 19}, {{0, 22}, 18}, {{1, 52}, 25}}, costume.jacket);
  canvas.polygon({{-3, 77}, {17, 71}, {14, 42}}, costume.skin);
  canvas.line({{-5, 76}, {14, 40}, {8, 20}}, 4.5, shaded(costume.trim, 0.15));
  canvas.line({{19, 69}, {14, 40}}, 4, shaded(costume.trim, 0.15));
}

void draw_belt(Canvas& canvas, const Pose& pose, const Costume& costume, double seconds) {
  const Canvas::Transform upright(canvas, pose.hip, {1, 1}, -pose.lean);
  draw_patch(canvas, {{-19, 12}, {19, 12}, {24, -10}, {2, -6}, {-25, -12}},
             shaded(costume.jacket, 0.14));
  draw_ribbon(canvas, {-17, 14}, pi + 0.75, 46, 4, 6 * seconds, costume.trim);
  draw_patch(canvas, {{-19, 11}, {19, 10}, {19, 18}, {-19, 19}}, costume.trim);
}

void draw_head(Canvas& canvas, const Pose& pose, const Costume& costume, double seconds) {
  const Point neck = pose.hip + polar(pi / 2 - pose.lean, torso_length + 26);
  // Leaning in, a fighter keeps its eyes on the other.
  const double tilt = pose.lean > 0 ? 0.3 * pose.lean : 0.9 * pose.lean;
  const Canvas::Transform head(canvas, neck + Point{4, 0}, {1, 1}, -tilt);
  if (costume.ponytail) {
    draw_ribbon(canvas, {-12, 20}, pi + 0.25, 74, 8, 6 * seconds, costume.hair);
  } else {
    draw_ribbon(canvas, {-15, 8}, pi + 0.45, 50, 3, 9 * seconds + 2, shaded(costume.trim));
    draw_ribbon(canvas, {-15, 9}, pi + 0.05, 66, 3.5, 8 * seconds, costume.trim);
  }
  draw_patch(
      canvas,
      {{-15, 10}, {16, 12}, {17, 1}, {20, -5}, {17, -7}, {15, -16}, {9, -19}, {-4, -14}, {-14, -4}},
      costume.skin);
  canvas.polygon({{-14, 8}, {-1, 8}, {0, -8}, {8, -19}, {-4, -14}, {-14, -4}},
                 shaded(costume.skin, 0.22));
  if (costume.ponytail) {
    draw_patch(canvas,
               {{-11, -8},
                {-18, 2},
                {-18, 14},
                {-10, 23},
                {3, 25},
                {14, 22},
                {23, 11},
                {12, 13},
                {-2, 9},
                {-5, -2}},
               costume.hair);
    draw_patch(canvas, {{-4, -4}, {19, -4}, {20, -7}, {15, -17}, {9, -20}, {-5, -14}},
               shaded(costume.jacket, 0.2));
  } else {
    draw_patch(canvas,
               {{-11, -8},
                {-24, 0},
                {-18, 6},
                {-30, 17},
                {-17, 18},
                {-22, 32},
                {-7, 25},
                {-3, 38},
                {6, 25},
                {17, 31},
                {16, 20},
                {25, 17},
                {15, 12},
                {-3, 8},
                {-5, -2}},
               costume.hair);
    canvas.line({{13, -11}, {8, -11}}, 1.5, ink);
  }
  canvas.line({{-16, 8}, {0, 10}, {16, 11}}, 5.5, costume.trim);
  canvas.polygon({{5, 3.5}, {15, 1}, {14, -2}, {7, -1.5}}, white);
  canvas.circle({12.5, 0}, 1.9, ink);
  canvas.line({{4, 5}, {16, 2}}, 2.2, ink);
}

}  // namespace

void draw_figure(Canvas& canvas, const Pose& pose, const Costume& costume, double seconds) {
  constexpr double far_depth = 0.22;
  const Point chest = pose.hip + polar(pi / 2 - pose.lean, torso_length - 9);
  const Point across = polar(-pose.lean, 1);
  draw_arm(canvas, chest + across * 12, pose.far_hand, costume, far_depth);
  draw_leg(canvas, pose.hip + across * 5, pose.far_foot, costume, far_depth);
  draw_torso(canvas, pose, costume);
  draw_leg(canvas, pose.hip - across * 4, pose.near_foot, costume, 0);
  draw_belt(canvas, pose, costume, seconds);
  draw_head(canvas, pose, costume, seconds);
  draw_arm(canvas, chest - across * 10, pose.near_hand, costume, 0);
}

}  // namespace duel
