// Turns the text of one line of a recording into its rows.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "recording.hpp"

namespace tracks {

class BadLine : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit BadLine(fmt::format_string<Arguments...> cause, Arguments&&... arguments)
      : std::runtime_error(fmt::format(cause, std::forward<Arguments>(arguments)...)) {}
};

// Takes the JSON as events. That is quicker than building a document, and stops at the first
// bracket that is out of place, however deep the nesting would go.
class LineParser final : nlohmann::json::json_sax_t {
 public:
  // Throws BadLine.
  static Line parse(std::string_view text, retcon::Tick tick) {
    // The library would take it for the end of the text.
    if (text.find('\0') != std::string_view::npos) {
      throw BadLine("not valid JSON: it has a zero byte; the file must be in UTF-8");
    }
    LineParser parser(text, tick);
    nlohmann::json::sax_parse(text, static_cast<json_sax*>(&parser));
    return parser.finish();
  }

 private:
  // What the next value must be.
  enum class Due { object, version, tick, entities, row, row_value, teleported, teleported_id };

  struct Number {
    double value;
    std::optional<std::uint64_t> whole;  // exact, which `value` is not past 2^53
  };

  LineParser(std::string_view text, retcon::Tick tick) : text_(text), tick_(tick) {}

  bool null() override { misplaced("null"); }
  bool boolean(bool value) override { misplaced(value ? "true" : "false"); }
  bool string(string_t& /*value*/) override { misplaced("a string"); }
  bool binary(binary_t& /*value*/) override { misplaced("bytes"); }

  bool number_unsigned(number_unsigned_t value) override {
    return take({static_cast<double>(value), value});
  }
  bool number_integer(number_integer_t value) override {
    return number_float(static_cast<double>(value), {});
  }
  // Some writers have only one kind of number, and spell 7 as 7.0.
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    if (value < 0 || value > max_id || value != std::floor(value)) return take({value, {}});
    return take({value, static_cast<std::uint64_t>(value)});
  }

  bool start_object(std::size_t /*size*/) override {
    if (due_ != Due::object) misplaced("an object");
    return true;
  }
  bool end_object() override { return true; }

  bool key(string_t& name) override {
    if (name == "tick") {
      due_ = Due::tick;
    } else if (name == "entities") {
      due_ = Due::entities;
    } else if (name == "teleported") {
      due_ = Due::teleported;
    } else if (name == "version") {
      due_ = Due::version;
    } else {
      throw BadLine("unknown key \"{:.40}\"; the keys are tick, entities and teleported", name);
    }
    if (std::ranges::count(keys_, due_) != 0) throw BadLine("the key \"{}\" is given twice", name);
    keys_.push_back(due_);
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (due_ == Due::entities) {
      due_ = Due::row;
    } else if (due_ == Due::row) {
      due_ = Due::row_value;
      row_ = {};
      row_size_ = 0;
    } else if (due_ == Due::teleported) {
      due_ = Due::teleported_id;
    } else {
      misplaced(due_ == Due::object ? "a list" : "a nested list");
    }
    return true;
  }

  bool end_array() override {
    if (due_ == Due::row_value) end_row();
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // Python's json module, for one, writes these.
    const std::string_view rest = text_.substr(std::min(position - 1, text_.size()));
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (rest.starts_with(word)) misplaced(word);
    }
    // The library's own position counts from the start of this line, and its quote has no bound.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find("] ") + 2);
    throw BadLine("not valid JSON at column {}: {:.80}", position, cause);
  }

  [[noreturn]] void misplaced(std::string_view found) const {
    const auto refuse = [&](std::string_view rule) { return BadLine("{}, not {}", rule, found); };
    switch (due_) {
      case Due::object:
        throw refuse("a line must be an object with tick and entities");
      case Due::version:
        throw refuse("version must be 1, the newest format that this retcon reads");
      case Due::tick:
        throw refuse(fmt::format("tick must be {}", tick_));
      case Due::entities:
        throw refuse("entities must be a list of rows");
      case Due::row:
        throw refuse(fmt::format("entities[{}] must be a row such as [id, x, y, z]", line_.size()));
      case Due::row_value:
        throw refuse(fmt::format("entities[{}]: {}", line_.size(), rule_of_row_value()));
      case Due::teleported:
        throw refuse("teleported must be a list of ids");
      case Due::teleported_id:
        break;
    }
    throw refuse("teleported: an id must be a whole number from 0 to 2^53");
  }

  [[nodiscard]] std::string rule_of_row_value() const {
    if (row_size_ == 0) return "the id must be a whole number from 0 to 2^53";
    if (row_size_ >= short_row) return "the quaternion must hold finite numbers";
    return fmt::format("{0} must be a number from -{1} to {1}", "xyz"[row_size_ - 1],
                       max_coordinate);
  }

  bool take(const Number& number) {
    if (!accept(number)) {
      misplaced(number.whole ? fmt::to_string(*number.whole) : fmt::to_string(number.value));
    }
    return true;
  }

  bool accept(const Number& number) {
    if (due_ == Due::version) return number.whole == 1U;
    if (due_ == Due::tick) return number.whole == static_cast<std::uint64_t>(tick_);
    const bool is_id = number.whole && *number.whole <= max_id;
    if (due_ == Due::teleported_id && is_id) {
      teleported_.push_back(*number.whole);
      return true;
    }
    if (due_ != Due::row_value) return false;
    if (row_size_ == 0) {
      if (!is_id) return false;
      row_.id = *number.whole;
    } else if (row_size_ < short_row) {
      if (std::abs(number.value) > max_coordinate) return false;
      row_.position[row_size_ - 1] = number.value;
    } else if (row_size_ < long_row) {
      row_.rotation[row_size_ - short_row] = number.value;
    }
    ++row_size_;
    return true;
  }

  void end_row() {
    if (row_size_ != short_row && row_size_ != long_row) {
      throw BadLine("entities[{}]: a row has 4 values, or 8 with a quaternion, not {}",
                    line_.size(), row_size_);
    }
    row_.has_rotation = row_size_ == long_row;
    if (row_.has_rotation) normalise(row_.rotation);
    line_.push_back(row_);
    due_ = Due::row;
  }

  void normalise(std::array<double, 4>& parts) const {
    // Scaled first, so that no square overflows or vanishes.
    double largest = 0;
    for (const double part : parts) largest = std::max(largest, std::abs(part));
    if (largest == 0) throw BadLine("entities[{}]: the quaternion is zero", line_.size());
    double squares = 0;
    for (double& part : parts) {
      part /= largest;
      squares += part * part;
    }
    for (double& part : parts) part /= std::sqrt(squares);
  }

  Line finish() {
    if (std::ranges::count(keys_, Due::tick) == 0) throw BadLine("tick is missing");
    if (std::ranges::count(keys_, Due::entities) == 0) throw BadLine("entities is missing");
    std::ranges::sort(line_, {}, &Row::id);
    if (const auto twin = std::ranges::adjacent_find(line_, {}, &Row::id); twin != line_.end()) {
      throw BadLine("entities: duplicate id {}", twin->id);
    }
    for (const std::uint64_t id : teleported_) {
      const Row* row = find(line_, id);
      if (row == nullptr) throw BadLine("teleported: id {} is not among this line's entities", id);
      line_[row - line_.data()].teleported = true;
    }
    line_.shrink_to_fit();
    return std::move(line_);
  }

  static constexpr std::size_t short_row = 4;
  static constexpr std::size_t long_row = 8;

  std::string_view text_;
  retcon::Tick tick_;
  Due due_ = Due::object;
  std::vector<Due> keys_;
  Row row_;
  std::size_t row_size_ = 0;
  Line line_;
  std::vector<std::uint64_t> teleported_;
};

}  // namespace tracks
