// Checked access to a TOML file. Every failure throws a UsageError that names file, line and key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace retcon::tool {

class TomlValue {
 public:
  // Whether a syntax error may show its line.
  enum class Lines { quotable, secret };

  // The file's top-level table.
  static TomlValue load(const std::string& path, Lines lines = Lines::quotable);
  // The same of a text, which failures call `name`.
  static TomlValue parse(const std::string& name, std::string_view text,
                         Lines lines = Lines::quotable);
  // As TOML writes that string.
  static std::string quote(const std::string& text);

  [[noreturn]] void fail(std::string_view cause) const;

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::int64_t integer(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] int small_integer(int low, int high) const {
    return static_cast<int>(integer(low, high));
  }
  // Takes 7.0 too. The bounds are within +-2^53.
  [[nodiscard]] std::int64_t whole_number(std::int64_t low, std::int64_t high) const;
  // An integer will do.
  [[nodiscard]] double number(double low, double high) const;

  // For a table.
  void allow_only(std::initializer_list<std::string_view> keys) const;
  // Refuses a `version` past `newest`. Call it first: a newer format has keys that this one lacks.
  void check_version(std::string_view what, int newest) const;
  [[nodiscard]] std::optional<TomlValue> find(std::string_view key) const;
  [[nodiscard]] TomlValue require(std::string_view key) const;
  // The items of a list that may be left out.
  [[nodiscard]] std::vector<TomlValue> list(std::string_view key) const;

  // For a list.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] TomlValue operator[](std::size_t index) const;

 private:
  struct Document;
  struct Access;

  TomlValue(std::shared_ptr<const Document> document, const void* node)
      : document_(std::move(document)), node_(node) {}

  std::shared_ptr<const Document> document_;
  const void* node_;  // a toml::node, whose slow header only one file should have to compile
};

}  // namespace retcon::tool
