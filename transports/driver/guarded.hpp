// Turns results and exceptions into the C API's errors.
#pragma once

#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include "retcon/result.hpp"

namespace retcon::driving {

inline tl::unexpected<Error> refusal(std::string message,
                                     retcon_status status = RETCON_INVALID_ARGUMENT) {
  return tl::make_unexpected(Error{status, std::move(message)});
}

inline retcon_status fail(retcon_error* error, const char* message,
                          retcon_status status = RETCON_INVALID_ARGUMENT) {
  if (error != nullptr) {
    error->status = status;
    std::snprintf(error->message, sizeof error->message, "%s", message);
  }
  return status;
}

template <class Call>
retcon_status guarded(retcon_error* error, Call call) {
  try {
    const Result<> result = call();
    return result ? RETCON_OK : fail(error, result.error().message.c_str(), result.error().status);
  } catch (const std::bad_alloc&) {
    return fail(error, "out of memory", RETCON_OUT_OF_MEMORY);
  } catch (const std::exception& exception) {
    return fail(error, exception.what(), RETCON_TRANSPORT_FAILED);
  }
}

}  // namespace retcon::driving
