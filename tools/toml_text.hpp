#pragma once

#include <string>
#include <string_view>

namespace retcon::tool {

// Each throws UsageError unless the text is small, or shallow, enough to hand to the TOML parser.
std::string read_toml_text(const std::string& path);
void check_toml_depth(const std::string& path, std::string_view text);

}  // namespace retcon::tool
