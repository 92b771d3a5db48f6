#include "log.hpp"

#ifdef _WIN32
#include <process.h>
#else
#include <unistd.h>
#endif

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace retcon::ggpo {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// Null unless a log is wanted. Opening it for each write loses nothing in a crash.
File open_log() {
  const char* setting = std::getenv("ggpo.log");
  const bool is_wanted =
      setting != nullptr && (std::atoi(setting) != 0 || std::string_view(setting) == "true");
  if (!is_wanted) return {nullptr, std::fclose};
  return {std::fopen(("log-" + std::to_string(getpid()) + ".log").c_str(), "a"), std::fclose};
}

}  // namespace

void write_log(const char* format, std::va_list arguments) {
  if (const File file = open_log()) std::vfprintf(file.get(), format, arguments);
}

std::string format_text(const char* format, std::va_list arguments) {
  std::va_list measured;
  va_copy(measured, arguments);
  std::string text(std::max(std::vsnprintf(nullptr, 0, format, measured), 0), '\0');
  va_end(measured);
  std::vsnprintf(text.data(), text.size() + 1, format, arguments);
  return text;
}

void log_line(const std::string& line) {
  if (const File file = open_log()) std::fprintf(file.get(), "retcon: %s\n", line.c_str());
}

void report(const std::string& cause) {
  std::fprintf(stderr, "ggpo: %s\n", cause.c_str());
  log_line(cause);
}

}  // namespace retcon::ggpo
