// What the file of `retcon serve` says.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "retcon/rooms.hpp"
#include "scenario.hpp"
#include "toml_value.hpp"

namespace retcon::tool {

struct ServeConfig {
  std::string path;
  TomlValue root;
  rooms::ServiceOptions settings = {};  // without kinds, secrets or the port of Agones
  std::map<std::string, Scenario> kinds = {};
};

// Each throws UsageError.
ServeConfig load_serve_config(const std::string& path);
// Reads the files of the key and of the API's secret into the settings.
void load_secrets(ServeConfig& config);

}  // namespace retcon::tool
