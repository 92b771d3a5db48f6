#pragma once

#include <string>

namespace window {

// Fontconfig substitutes another where it is not installed.
inline constexpr const char* font_family = "Roboto Condensed";

// The TrueType file that best matches the family. Empty on a system without fonts.
std::string font_file();

// Frees what Cairo and Fontconfig cache, which leak checkers report. No Canvas may be left.
void release_fonts();

}  // namespace window
