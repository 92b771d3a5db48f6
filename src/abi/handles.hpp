// What the C functions on a match share.
#pragma once

#include "match/match.hpp"

namespace retcon::core {

inline Match& unwrap(retcon_match* match) { return *reinterpret_cast<Match*>(match); }
inline const Match& unwrap(const retcon_match* match) {
  return *reinterpret_cast<const Match*>(match);
}

[[gnu::cold]] inline retcon_status invalid(retcon_error* error, const char* message) {
  return fail(error, RETCON_INVALID_ARGUMENT, Message("%s", message));
}

}  // namespace retcon::core
