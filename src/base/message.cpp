#include "base/message.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>

namespace retcon::core {

Message::Message(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text_.data(), text_.size(), format, arguments);
  va_end(arguments);
}

void Message::copy_to(char* out) const { std::copy(text_.begin(), text_.end(), out); }

Message name_of(Machine machine) {
  return machine == RETCON_SERVER ? Message("the server") : Message("machine %d", machine);
}

Message check_range(const char* name, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value >= low && value <= high) return {};
  return Message("%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, name, value, low,
                 high);
}

Message check_ranges(std::initializer_list<NamedRange> ranges) {
  for (const NamedRange& range : ranges) {
    Message fault = check_range(range.name, range.value, range.low, range.high);
    if (!fault.empty()) return fault;
  }
  return {};
}

retcon_status fail(retcon_error* error, retcon_status status, const Message& message) {
  if (error != nullptr) {
    error->status = status;
    message.copy_to(error->message);
  }
  return status;
}

}  // namespace retcon::core
