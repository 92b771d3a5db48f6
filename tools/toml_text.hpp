#pragma once

#include <string>

namespace retcon::tool {

// Reads a file that is small and shallow enough to hand to the TOML parser, or throws UsageError.
std::string read_toml_text(const std::string& path);

}  // namespace retcon::tool
