// How a call says that it has failed.
#pragma once

#include <string>
#include <tl/expected.hpp>

#include "retcon/retcon.h"

namespace retcon {

struct Error {
  retcon_status status = RETCON_OK;
  std::string message = {};  // names the cause; its words may change in any release
};

// A value, or an Error. It is used as C++23's std::expected is.
template <class T = void>
using Result = tl::expected<T, Error>;

namespace detail {

// Calls a C function whose last parameter is a retcon_error*.
template <class Function, class... Arguments>
Result<> checked(Function&& function, Arguments... arguments) {
  retcon_error error;
  if (function(arguments..., &error) == RETCON_OK) return {};
  return tl::make_unexpected(Error{error.status, error.message});
}

// The same, for one that has a T* for its result before that.
template <class T, class Function, class... Arguments>
Result<T> produced(Function&& function, Arguments... arguments) {
  T value{};
  const Result<> done = checked(function, arguments..., &value);
  if (!done) return tl::make_unexpected(done.error());
  return value;
}

}  // namespace detail
}  // namespace retcon
