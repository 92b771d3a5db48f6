#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace retcon::rooms {

using Json = nlohmann::json;

// In ASCII, so that no text from a game or a caller can break a line or drive a terminal.
inline std::string to_text(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace retcon::rooms
