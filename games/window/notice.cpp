#include "window/notice.hpp"

#include "window/window.hpp"

namespace window {

void draw_notice(Canvas& canvas, const Notice& notice) {
  constexpr double top = 424;
  constexpr double band_height = 104;
  const Color accent = rgb(notice.alarming ? 0xFF5468 : 0x46E1D7);
  canvas.rectangle({0, top}, {width, band_height}, rgb(0x0D0A1A).faded(0.88));
  canvas.rectangle({0, top}, {width, 2}, accent);
  canvas.rectangle({0, top + band_height}, {width, 2}, accent);
  canvas.text(notice.title, {width / 2.0, top + 52}, {.size = 40, .italic = true}, accent);
  canvas.text(notice.detail, {width / 2.0, top + 84}, {.size = 18}, white);
}

}  // namespace window
