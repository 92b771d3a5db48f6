#include "window/fonts.hpp"

#include <cairo.h>
#include <fontconfig/fontconfig.h>

#include "window/owned.hpp"

namespace window {

std::string font_file() {
  using Pattern = Owned<FcPattern, FcPatternDestroy>;
  const Pattern wanted(FcPatternBuild(nullptr, FC_FAMILY, FcTypeString, font_family, FC_FONTFORMAT,
                                      FcTypeString, "TrueType", nullptr));
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const Pattern found(FcFontMatch(nullptr, wanted.get(), &result));
  FcChar8* file = nullptr;
  if (!found || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch) return {};
  return reinterpret_cast<const char*>(file);
}

void release_fonts() {
  cairo_debug_reset_static_data();
  FcFini();
}

}  // namespace window
