// Sentences for errors and events, made without allocating.
#pragma once

#include <array>
#include <initializer_list>

#include "base/types.hpp"

namespace retcon::core {

class Message {
 public:
  Message() = default;
  // printf's format. What does not fit is cut off.
#ifdef __MINGW32__
  // There GCC takes `printf` for the old one of Windows, which C++ does not use.
  [[gnu::format(gnu_printf, 2, 3)]] explicit Message(const char* format, ...);
#else
  [[gnu::format(printf, 2, 3)]] explicit Message(const char* format, ...);
#endif

  [[nodiscard]] const char* c_str() const { return text_.data(); }
  [[nodiscard]] bool empty() const { return text_[0] == '\0'; }
  // `out` holds RETCON_MAX_TEXT_BYTES.
  void copy_to(char* out) const;

 private:
  std::array<char, RETCON_MAX_TEXT_BYTES> text_{};
};

// "machine 3", or "the server".
Message name_of(Machine machine);

// Empty if `value` is in range.
Message check_range(const char* name, std::int64_t value, std::int64_t low, std::int64_t high);

struct NamedRange {
  const char* name;
  std::int64_t value, low, high;
};
// Of the first that is not in range.
Message check_ranges(std::initializer_list<NamedRange> ranges);

// Fills in `error`, which may be null, and returns `status`.
retcon_status fail(retcon_error* error, retcon_status status, const Message& message);

}  // namespace retcon::core
