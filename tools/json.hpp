// The JSON that several commands share.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "retcon/recording.hpp"

namespace retcon::tool {

using Json = nlohmann::ordered_json;

std::string json_line(const Json& json);
Json id_json(MachineId machine);
// Adds `field`, and what else is known of where two states differ.
void add_difference(Json& json, const Difference& difference);
Json info_json(const Recording& recording);

}  // namespace retcon::tool
