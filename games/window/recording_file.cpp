#include "window/recording_file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>
#include <vector>

namespace window {
namespace {

auto cannot(const char* verb, const std::string& path, const std::string& cause) {
  return tl::make_unexpected(
      retcon::Error{RETCON_INVALID_ARGUMENT, fmt::format("cannot {} {}: {}", verb, path, cause)});
}

}  // namespace

retcon::Result<retcon::Recording> read_recording(const std::string& path) {
  constexpr std::uintmax_t most_bytes = std::uintmax_t{1} << 30;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return cannot("read", path, error.message());
  if (size > most_bytes) return cannot("read", path, "it is larger than 1 GiB");
  std::vector<std::byte> bytes(size);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    return cannot("read", path, std::strerror(errno));
  }
  return retcon::Recording::open(std::move(bytes));
}

retcon::Result<RecordingFile> RecordingFile::create(const std::string& path) {
  RecordingFile made(path);
  if (!made.file_) return cannot("write", path, std::strerror(errno));
  return made;
}

retcon::Result<> RecordingFile::append(retcon::Match& match) {
  for (auto bytes = match.next_recorded(); !bytes.empty(); bytes = match.next_recorded()) {
    file_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush();
    if (!file_) return cannot("write", path_, std::strerror(errno));
  }
  return {};
}

}  // namespace window
