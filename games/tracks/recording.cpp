#include "recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "line_parser.hpp"

namespace tracks {
namespace {

constexpr std::size_t max_line_mebibytes = 16;
constexpr std::size_t max_file_mebibytes = 1024;
constexpr std::size_t max_kept_rows = 10'000'000;

// Gives the lines that are not blank. A pipe or a device may never end, hence the limits.
class LineReader {
 public:
  explicit LineReader(std::istream& file) : file_(file) {}

  // Empty at the end, or if reading fails. Throws BadLine.
  std::optional<std::string_view> next() {
    while (file_.good()) {
      ++number_;
      file_.getline(buffer_->data(), static_cast<std::streamsize>(buffer_->size()));
      if (file_.bad()) break;
      if (file_.fail() && !file_.eof()) {
        throw BadLine("too long: the limit on a line's size is {} MiB", max_line_mebibytes);
      }
      bytes_ += file_.gcount();
      if (bytes_ > max_file_mebibytes << 20) {
        throw BadLine("too large: the limit on a file's size is {} MiB", max_file_mebibytes);
      }
      std::string_view text(buffer_->data(), file_.gcount() - (file_.eof() ? 0 : 1));
      constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
      if (text.find_first_not_of(" \t\r") != std::string_view::npos) return text;
    }
    return {};
  }

  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  using Buffer = std::array<char, (max_line_mebibytes << 20) + 1>;

  std::istream& file_;
  std::unique_ptr<Buffer> buffer_ = std::make_unique_for_overwrite<Buffer>();
  std::size_t number_ = 0;
  std::size_t bytes_ = 0;
};

Recording read_lines(LineReader& reader, const Wanted& wanted) {
  Recording recording{.start_tick = wanted.start_tick};
  std::size_t kept_rows = 0;
  for (retcon::Tick count = 0; const auto text = reader.next(); ++count) {
    Line line = LineParser::parse(*text, wanted.start_tick + count);
    // The last step leads to one more state than there are ticks.
    if (count > wanted.ticks) continue;
    if (line.size() > wanted.max_entities) {
      throw BadLine("{} entities are more than max_entities, which is {}", line.size(),
                    wanted.max_entities);
    }
    kept_rows += line.size();
    if (kept_rows > max_kept_rows) {
      throw BadLine("too many rows: the limit for one match is {}", max_kept_rows);
    }
    recording.lines.push_back(std::move(line));
  }
  return recording;
}

auto refusal(std::string message) {
  return tl::make_unexpected(retcon::Error{RETCON_INVALID_ARGUMENT, std::move(message)});
}

}  // namespace

const Row* find(const Line& line, std::uint64_t id) {
  const auto found = std::ranges::lower_bound(line, id, {}, &Row::id);
  return found != line.end() && found->id == id ? &*found : nullptr;
}

retcon::Result<Recording> read_recording(const std::string& path, const Wanted& wanted) {
  std::ifstream file(path, std::ios::binary);
  LineReader reader(file);
  try {
    Recording recording = read_lines(reader, wanted);
    if (!file.is_open() || file.bad()) {
      return refusal(fmt::format("{}: cannot read it: {}", path, std::strerror(errno)));
    }
    if (!recording.lines.empty()) return recording;
    return refusal(fmt::format("{}:1: the file is empty; it needs a line for tick {}", path,
                               wanted.start_tick));
  } catch (const BadLine& cause) {
    return refusal(fmt::format("{}:{}: {}", path, reader.number(), cause.what()));
  }
}

}  // namespace tracks
