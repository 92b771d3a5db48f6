#include "trace.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <utility>

#include "errors.hpp"
#include "output.hpp"

namespace retcon::tool {

Trace::Trace(const std::string& directory, MachineId machine, Clock clock)
    : path_(fmt::format("{}/machine-{}.jsonl", directory, id_text(machine))),
      clock_(std::move(clock)) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) fail(error.message());
  file_.reset(std::fopen(path_.c_str(), "wb"));
  if (!file_) fail(std::strerror(errno));
}

void Trace::begin_tick(Tick tick) {
  line_.clear();
  fmt::format_to(std::back_inserter(line_), R"({{"type":"tick","at_ms":{},"tick":{},"inputs":[)",
                 clock_(), tick);
}

void Trace::add_input(std::span<const std::int64_t> fields) {
  separate();
  fmt::format_to(std::back_inserter(line_), "[{}]", fmt::join(fields, ","));
}

void Trace::add_absence() {
  separate();
  line_ += "null";
}

void Trace::end_tick(std::uint64_t state) {
  fmt::format_to(std::back_inserter(line_), "],\"state\":\"{:016x}\"}}\n", state);
  write_line();
}

void Trace::begin_snapshot(Tick tick) {
  line_.clear();
  fmt::format_to(std::back_inserter(line_),
                 R"({{"type":"snapshot","at_ms":{},"tick":{},"entities":[)", clock_(), tick);
}

void Trace::add_row(std::uint64_t id, std::span<const double> position,
                    std::span<const double> rotation) {
  separate();
  fmt::format_to(std::back_inserter(line_), "[{},{}{}{}]", id, fmt::join(position, ","),
                 rotation.empty() ? "" : ",", fmt::join(rotation, ","));
}

void Trace::end_snapshot() {
  line_ += "]}\n";
  write_line();
}

void Trace::write_line() {
  if (std::fwrite(line_.data(), 1, line_.size(), file_.get()) != line_.size()) write_error_ = errno;
}

void Trace::flush() {
  if (std::fflush(file_.get()) != 0) write_error_ = errno;
  if (write_error_ != 0) fail(std::strerror(write_error_));
}

void Trace::separate() {
  if (line_.back() != '[') line_ += ',';
}

void Trace::fail(const std::string& cause) const {
  throw UsageError(fmt::format("--trace: cannot write {}: {}", path_, cause));
}

}  // namespace retcon::tool
