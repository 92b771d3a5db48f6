#pragma once

#include <exception>

#include "retcon/rooms/blueprint.hpp"

namespace retcon::rooms {

using Fault = detail::Containment::Fault;

// Returns what `call` does, or a zero value if it throws or an earlier one has.
template <class Call>
auto contained(Fault& fault, const Call& call) -> decltype(call()) {
  try {
    if (!fault) return call();
  } catch (const std::exception& error) {
    fault = error.what();
  } catch (...) {
    fault = "the game threw something that is no std::exception";
  }
  return decltype(call())();
}

}  // namespace retcon::rooms
