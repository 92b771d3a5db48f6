// The effects that are on the screen, drawn in metres. The ledger says when each starts or is taken
// back, so nothing here looks for changes in the view.
#pragma once

#include "arena/art/look.hpp"
#include "arena/effects.hpp"
#include "retcon/world.hpp"
#include "window/visuals.hpp"

namespace arena {

class Fireworks {
 public:
  void follow(const retcon::Effect& effect, double seconds);

  // Each is 1 just after that tank has fired or been harmed, and fades.
  [[nodiscard]] double recoil(retcon::EntityId tank, double seconds) const;
  [[nodiscard]] double flash(retcon::EntityId tank, double seconds) const;

  void draw_under_tanks(Canvas& canvas, double seconds) const;
  void draw_over_tanks(Canvas& canvas, const retcon::View& view, double seconds) const;
  // Those that concern `player` stand out.
  void draw_numbers(Canvas& canvas, const retcon::View& view, int player, double seconds) const;

 private:
  template <class T>
  struct Caused : T {
    retcon::Cause cause;
  };
  template <class T>
  using Running = window::Visuals<Caused<T>>;
  struct Number : Caused<Damage> {
    int lane;  // to the right of the tank's middle, so that two never read as one
  };

  [[nodiscard]] int free_lane(retcon::EntityId tank, double seconds) const;

  Running<Fired> shots_{0.25};
  Running<Beam> beams_{0.3};
  Running<Sparks> sparks_{0.4};
  Running<Blast> blasts_{0.7};
  Running<Shockwave> shockwaves_{0.9};
  window::Visuals<Number> numbers_{1};
  Running<Wrecked> wrecks_{0.9};
  Running<Deployed> arrivals_{0.6};
};

}  // namespace arena
