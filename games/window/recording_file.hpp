// Moves recordings to and from the disk.
#pragma once

#include <fstream>
#include <string>

#include "retcon/match.hpp"

namespace window {

retcon::Result<retcon::Recording> read_recording(const std::string& path);

class RecordingFile {
 public:
  static retcon::Result<RecordingFile> create(const std::string& path);

  // Call it after each update. What it has written outlasts a crash.
  retcon::Result<> append(retcon::Match& match);

 private:
  explicit RecordingFile(const std::string& path) : path_(path), file_(path, std::ios::binary) {}

  std::string path_;
  std::ofstream file_;
};

}  // namespace window
