#pragma once

#include "schema/rules.hpp"

namespace retcon::core {

// Returns the first mistake in a declaration, or nothing. The rest of the core trusts a game that
// has passed.
Message check_game(const retcon_game& game, const Setting& setting);

}  // namespace retcon::core
