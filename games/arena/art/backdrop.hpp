#pragma once

#include "arena/art/look.hpp"

namespace arena {

// Tall enough to fill the window with or without the overlay.
inline constexpr Point backdrop_size = {screen_width, 800};

// The floor and the walls, with the floor's centre in the middle. It is slow, so keep the result.
Canvas paint_backdrop();

}  // namespace arena
