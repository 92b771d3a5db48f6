#pragma once

#include <string>
#include <tl/expected.hpp>

#include "retcon/retcon.h"

namespace retcon {

struct Error {
  retcon_status status = RETCON_OK;
  std::string message;  // names the cause
};

template <class T = void>
using Result = tl::expected<T, Error>;

namespace detail {

// Runs a C call that takes a retcon_error* as a Result.
template <class Call>
Result<> checked(Call&& call) {
  retcon_error error;
  if (call(&error) == RETCON_OK) return {};
  return tl::make_unexpected(Error{error.status, error.message});
}

}  // namespace detail
}  // namespace retcon
