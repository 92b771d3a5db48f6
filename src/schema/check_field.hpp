#pragma once

#include "base/message.hpp"

namespace retcon::core {

enum class Owner : std::uint8_t { input, entity, effect, request };

// Returns what is wrong with a field's flags, kind, range or precision, as the rest of a sentence
// that starts with its name. Its scalar is a known one.
Message check_encoding(const retcon_field& field, Owner owner);

}  // namespace retcon::core
