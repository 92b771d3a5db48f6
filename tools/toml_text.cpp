#include "toml_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <string_view>

#include "errors.hpp"
#include "file.hpp"

namespace retcon::tool {
namespace {

constexpr std::size_t max_mebibytes = 16;
constexpr int max_depth = 16;

void check_size(const std::string& path, std::uintmax_t bytes) {
  if (bytes <= max_mebibytes << 20) return;
  throw UsageError(
      fmt::format("{}: too large: the limit on a scenario's size is {} MiB", path, max_mebibytes));
}

// Returns the position of the last character of the string that opens at `at`.
std::size_t skip_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const bool multiline = text.substr(at).starts_with(triple);
  for (at += multiline ? triple.size() : 1; at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (!multiline && text[at] == quote) {
      return at;
    } else if (multiline && text.substr(at).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

}  // namespace

std::string read_toml_text(const std::string& path) {
  std::error_code has_no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) check_size(path, size);

  const File file(std::fopen(path.c_str(), "rb"));
  std::string text;
  std::array<char, 1 << 16> block;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    check_size(path, text.size());  // a pipe or a device may never end
  }
  if (!file || std::ferror(file.get()) != 0) {
    throw UsageError(fmt::format("{}: cannot read it: {}", path, std::strerror(errno)));
  }
  return text;
}

// toml++ recurses once for each part of a dotted key, with no limit of its own.
void check_toml_depth(const std::string& path, std::string_view text) {
  int brackets = 0;
  int key_parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    switch (text[at]) {
      case '"':
      case '\'':
        at = skip_string(text, at);
        break;
      case '#':
        at = std::min(text.find('\n', at), text.size()) - 1;
        break;
      case '[':
      case '{':
        ++brackets;
        break;
      case ']':
      case '}':
        --brackets;
        break;
      case '.':
        ++key_parts;
        break;
      case '=':
      case ',':
      case '\n':
        key_parts = 1;
        break;
      default:
        break;
    }
    if (std::max(brackets, key_parts) > max_depth) {
      throw UsageError(fmt::format("{}:{}: nested too deeply: the limit is {} levels", path,
                                   1 + std::ranges::count(text.substr(0, at), '\n'), max_depth));
    }
  }
}

}  // namespace retcon::tool
