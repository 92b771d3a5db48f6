// What the commands print.
#pragma once

#include <string>
#include <string_view>

#include "errors.hpp"
#include "retcon/testkit/report.hpp"
#include "witness.hpp"

namespace retcon::tool {

// Prints the report on stdout and what went wrong on stderr, and returns the exit status.
ExitStatus print_report(const testkit::Report& report, const Options& options,
                        const Witnesses& witnesses, bool json);

void print_error(const std::string& message, bool json);
void print_refusal(const BadRecording& refusal, bool json);

// To stdout, or it throws UsageError.
void print(const std::string& text);
// One line to stderr.
void complain(const std::string& message);
// With control characters spelt out, so that text from a file cannot drive the terminal.
std::string printable(std::string_view text);

const char* word_of(EventKind kind);

// As scenarios and the command line spell it.
std::string id_text(MachineId machine);

}  // namespace retcon::tool
