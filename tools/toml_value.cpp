#include "toml_value.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "errors.hpp"
#include "toml_text.hpp"

namespace retcon::tool {
namespace {

std::string join_key(const std::string& parent, std::string_view key) {
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", key);
}

// Searched for only on failure, so that reading a long list builds no names.
std::optional<std::string> find_key(const toml::node& within, const toml::node& wanted,
                                    const std::string& name) {
  if (&within == &wanted) return name;
  if (const toml::table* table = within.as_table()) {
    for (const auto& [key, child] : *table) {
      if (auto found = find_key(child, wanted, join_key(name, key.str()))) return found;
    }
  } else if (const toml::array* items = within.as_array()) {
    for (std::size_t i = 0; i < items->size(); ++i) {
      if (auto found = find_key((*items)[i], wanted, fmt::format("{}[{}]", name, i))) return found;
    }
  }
  return {};
}

std::string describe(const toml::node& node) {
  if (const auto* value = node.as_integer()) return fmt::format("{}", value->get());
  if (const auto* value = node.as_floating_point()) return fmt::format("{:#}", value->get());
  if (const auto* value = node.as_boolean()) return fmt::format("{}", value->get());
  if (const auto* value = node.as_string()) return fmt::format("\"{:.40}\"", value->get());
  if (node.is_array()) return "a list";
  return node.is_table() ? "a table" : "a date or time";
}

// The start of a line, to show which key a syntax error belongs to.
std::string_view quote_line(std::string_view text, std::size_t line) {
  for (; line > 1; --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  const auto unprintable = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; });
  constexpr std::ptrdiff_t longest = 60;
  return text.substr(0, std::min(unprintable - text.begin(), longest));
}

}  // namespace

struct TomlValue::Document {
  std::string path;
  toml::table root;
};

struct TomlValue::Access {
  static const toml::node& node(const TomlValue& value) {
    return *static_cast<const toml::node*>(value.node_);
  }

  static TomlValue child(const TomlValue& parent, const toml::node& node) {
    return {parent.document_, &node};
  }

  static std::string key(const TomlValue& value) {
    return find_key(value.document_->root, node(value), "").value_or("");
  }

  [[noreturn]] static void fail(const TomlValue& near, std::string_view key,
                                std::string_view cause) {
    throw UsageError(fmt::format("{}:{}: {}: {}", near.document_->path,
                                 node(near).source().begin.line, key, cause));
  }

  [[noreturn]] static void mismatch(const TomlValue& value, std::string_view wanted) {
    value.fail(fmt::format("must be {}, not {}", wanted, describe(node(value))));
  }

  template <class T>
  static const auto& as(const TomlValue& value, std::string_view wanted) {
    const auto* typed = node(value).as<T>();
    if (typed == nullptr) mismatch(value, wanted);
    return *typed;
  }
};

TomlValue TomlValue::load(const std::string& path, Lines lines) {
  return parse(path, read_toml_text(path), lines);
}

std::string TomlValue::quote(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

TomlValue TomlValue::parse(const std::string& name, std::string_view text, Lines lines) {
  check_toml_depth(name, text);
  try {
    const auto document = std::make_shared<const Document>(Document{name, toml::parse(text)});
    return {document, static_cast<const toml::node*>(&document->root)};
  } catch (const toml::parse_error& error) {
    const auto [line, column] = error.source().begin;
    if (lines == Lines::secret) {
      // What follows the colon may quote the file.
      const std::string_view cause = error.description().substr(0, error.description().find(':'));
      throw UsageError(fmt::format("{}:{}:{}: not valid TOML: {}", name, line, column, cause));
    }
    throw UsageError(fmt::format("{}:{}:{}: not valid TOML at `{}`: {}", name, line, column,
                                 quote_line(text, line), error.description()));
  }
}

void TomlValue::fail(std::string_view cause) const {
  Access::fail(*this, Access::key(*this), cause);
}

bool TomlValue::is_text() const { return Access::node(*this).is_string(); }

std::string_view TomlValue::text() const {
  return Access::as<std::string>(*this, "a string").get();
}

bool TomlValue::boolean() const { return Access::as<bool>(*this, "true or false").get(); }

std::int64_t TomlValue::integer(std::int64_t low, std::int64_t high) const {
  const auto* value = Access::node(*this).as_integer();
  if (value == nullptr || value->get() < low || value->get() > high) {
    Access::mismatch(*this, fmt::format("an integer from {} to {}", low, high));
  }
  return value->get();
}

std::int64_t TomlValue::whole_number(std::int64_t low, std::int64_t high) const {
  const std::optional<double> value = Access::node(*this).value<double>();
  if (value && *value == std::floor(*value) && *value >= static_cast<double>(low) &&
      *value <= static_cast<double>(high)) {
    return static_cast<std::int64_t>(*value);
  }
  Access::mismatch(*this, fmt::format("a whole number from {} to {}", low, high));
}

double TomlValue::number(double low, double high) const {
  const std::optional<double> value = Access::node(*this).value<double>();
  // Written so that NaN fails.
  if (value && *value >= low && *value <= high) return *value;
  Access::mismatch(*this, fmt::format("a number from {} to {}", low, high));
}

void TomlValue::allow_only(std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, node] : Access::as<toml::table>(*this, "a table")) {
    if (std::ranges::count(keys, key.str()) != 0) continue;
    Access::child(*this, node)
        .fail(std::empty(keys)
                  ? "unknown key; there are none here"
                  : fmt::format("unknown key; the keys here are {}", fmt::join(keys, ", ")));
  }
}

void TomlValue::check_version(std::string_view what, int newest) const {
  const auto version = find("version");
  if (!version || version->integer(1, INT64_MAX) <= newest) return;
  version->fail(fmt::format("{} is of a newer format; this retcon reads version {}", what, newest));
}

std::optional<TomlValue> TomlValue::find(std::string_view key) const {
  const toml::node* node = Access::as<toml::table>(*this, "a table").get(key);
  if (node == nullptr) return {};
  return Access::child(*this, *node);
}

TomlValue TomlValue::require(std::string_view key) const {
  if (auto value = find(key)) return *value;
  Access::fail(*this, join_key(Access::key(*this), key), "is required, but missing");
}

std::vector<TomlValue> TomlValue::list(std::string_view key) const {
  std::vector<TomlValue> items;
  if (const auto value = find(key)) {
    for (const toml::node& item : Access::as<toml::array>(*value, "a list of [[tables]]")) {
      items.push_back(Access::child(*this, item));
    }
  }
  return items;
}

std::size_t TomlValue::size() const { return Access::as<toml::array>(*this, "a list").size(); }

TomlValue TomlValue::operator[](std::size_t index) const {
  return Access::child(*this, Access::as<toml::array>(*this, "a list").at(index));
}

}  // namespace retcon::tool
