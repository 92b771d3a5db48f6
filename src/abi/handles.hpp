// What the C functions on a match share.
#pragma once

#include "migrate/succession.hpp"

namespace retcon::core {

inline Match& unwrap(retcon_match* match) { return *reinterpret_cast<Match*>(match); }
inline const Match& unwrap(const retcon_match* match) {
  return *reinterpret_cast<const Match*>(match);
}

// For the calls that a Succession takes in its match's place.
template <class Handle, class Call>
auto drive(Handle* match, Call call) {
  if (Succession* succession = unwrap(match).succession()) [[unlikely]]
    return call(*succession);
  return call(unwrap(match));
}

// An heir has the links of the server that it runs, as well as its own.
inline Match& linked_with(const retcon_match* match, Machine machine) {
  const Succession* succession = unwrap(match).succession();
  return succession != nullptr ? succession->linked_with(machine)
                               : const_cast<Match&>(unwrap(match));
}

[[gnu::cold]] inline retcon_status invalid(retcon_error* error, const char* message) {
  return fail(error, RETCON_INVALID_ARGUMENT, Message("%s", message));
}

}  // namespace retcon::core
