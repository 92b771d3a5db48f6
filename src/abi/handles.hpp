// What the C functions on a match share.
#pragma once

#include "match/match.hpp"

namespace retcon::core {

// Its size in its first release: no caller's can be smaller.
inline constexpr std::size_t first_game_size =
    offsetof(retcon_game, requests_per_second) + sizeof(int32_t);

inline Match& unwrap(retcon_match* match) { return *reinterpret_cast<Match*>(match); }
inline const Match& unwrap(const retcon_match* match) {
  return *reinterpret_cast<const Match*>(match);
}

[[gnu::cold]] inline retcon_status invalid(retcon_error* error, const char* message) {
  return fail(error, RETCON_INVALID_ARGUMENT, Message("%s", message));
}

}  // namespace retcon::core
