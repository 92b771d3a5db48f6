// A temple terrace at sunset. Its layers are painted once, and slide past each other.
#pragma once

#include "duel/art/stage.hpp"

namespace duel {

class Backdrop {
 public:
  Backdrop();

  // `focus_x` is the middle of the fight, in pixels from the middle of the floor.
  void draw(Canvas& canvas, double focus_x, double seconds) const;

 private:
  Canvas sky_;
  Canvas hills_;
  Canvas terrace_;
};

}  // namespace duel
