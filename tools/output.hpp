// What the commands print.
#pragma once

#include <string>

#include "errors.hpp"
#include "retcon/testkit/report.hpp"
#include "witness.hpp"

namespace retcon::tool {

// Prints the report on stdout and what went wrong on stderr, and returns the exit status.
ExitStatus print_report(const testkit::Report& report, const Options& options,
                        const Witnesses& witnesses, bool json);

void print_error(const std::string& message, bool json);

// As scenarios and the command line spell it.
std::string id_text(MachineId machine);

}  // namespace retcon::tool
