#include "trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <utility>

#include "errors.hpp"
#include "output.hpp"

namespace retcon::tool {
namespace {

// One double would lose the fraction of a large tick.
std::string decimal_of(ViewTime time) {
  std::string digits = fmt::format("{:.17f}", time.fraction).substr(2);
  digits.erase(std::max<std::size_t>(digits.find_last_not_of('0') + 1, 1));
  return fmt::format("{}.{}", time.tick, digits);
}

std::string id_or_null(std::optional<std::uint64_t> id) {
  return id ? std::to_string(*id) : "null";
}

const char* word_for(Verdict verdict) {
  return std::array{"miss", "hit", "blocked", "refused"}.at(static_cast<std::size_t>(verdict));
}

const char* word_for(Refusal refusal) {
  return std::array{"none",      "too_old", "in_future", "too_frequent",
                    "bad_query", "no_view", "declined"}
      .at(static_cast<std::size_t>(refusal));
}

const char* word_for(Policy policy) {
  return std::array{"cancellable", "run-out", "confirmed"}.at(static_cast<std::size_t>(policy));
}

const char* word_for(Action action) {
  return std::array{"start", "cancel", "confirm"}.at(static_cast<int>(action) -
                                                     RETCON_ACTION_START);
}

}  // namespace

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

void Trace::begin_frame(ViewTime time) {
  line_.clear();
  fmt::format_to(std::back_inserter(line_),
                 R"({{"type":"frame","at_ms":{},"view_tick":{},"entities":[)", clock_(),
                 decimal_of(time));
}

void Trace::end_frame(const FrameNotes& notes) {
  fmt::format_to(std::back_inserter(line_),
                 R"(],"stale":[{}],"extrapolated":[{}],"held":[{}],"fading":[{}],"fired":[{}]}})"
                 "\n",
                 fmt::join(notes.stale, ","), fmt::join(notes.extrapolated, ","),
                 fmt::join(notes.held, ","), fmt::join(notes.fading, ","),
                 fmt::join(notes.fired, ","));
  write_line();
}

void Trace::write_shot(const Receipt& receipt, std::optional<std::uint64_t> entity,
                       std::optional<std::uint64_t> subject) {
  line_.clear();
  const auto out = std::back_inserter(line_);
  fmt::format_to(
      out,
      R"({{"type":"shot","at_ms":{},"player":{},"shot":{},"verdict":"{}","entity":{},"tick":{})",
      clock_(), receipt.player, receipt.tag, word_for(receipt.verdict), id_or_null(entity),
      receipt.tick);
  if (receipt.verdict == Verdict::refused) {
    fmt::format_to(out, R"(,"reason":"{}")", word_for(receipt.refusal));
  } else {
    fmt::format_to(out, R"(,"rewound_ms":{})", receipt.rewound_ms);
  }
  if (receipt.refusal == Refusal::too_frequent) {
    fmt::format_to(out, R"(,"retry_ms":{})", receipt.retry_ms);
  }
  if (subject) {
    const auto& [place, turn] = receipt.tested;
    fmt::format_to(out, R"(,"tested":[{},{},{},{},{},{},{},{}],"replaced":{})", *subject, place.x,
                   place.y, place.z, turn.x, turn.y, turn.z, turn.w, receipt.replaced);
  }
  line_ += "}\n";
  write_line();
}

void Trace::write_effect(const Effect& effect, std::uint64_t payload) {
  line_.clear();
  const auto out = std::back_inserter(line_);
  fmt::format_to(out,
                 R"({{"type":"effect","at_ms":{},"tick":{},"policy":"{}","payload":"{:016x}",)"
                 R"("action":"{}","name":"{}","id":"{:016x}","late_ms":{})",
                 clock_(), effect.tick, word_for(effect.policy), payload, word_for(effect.action),
                 effect.name, effect.id, effect.late_ms);
  if (effect.action == Action::cancel) fmt::format_to(out, R"(,"fade_ms":{})", effect.fade_ms);
  if (effect.cause.player != no_player) fmt::format_to(out, R"(,"player":{})", effect.cause.player);
  line_ += "}\n";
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
