// GGPO's codes carry no text, so causes go here.
#pragma once

#include <cstdarg>
#include <string>

namespace retcon::ggpo {

// Appends to the log file, if the environment asks for one.
void write_log(const char* format, std::va_list arguments);
std::string format_text(const char* format, std::va_list arguments);
void log_line(const std::string& line);
// For what stops a session: to standard error as well.
void report(const std::string& cause);

}  // namespace retcon::ggpo
