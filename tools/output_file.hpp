#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "errors.hpp"
#include "file.hpp"

namespace retcon::tool {

// A file that a flag names. Each failure throws a UsageError.
class OutputFile {
 public:
  OutputFile(const char* flag, std::string path)
      : flag_(flag), path_(std::move(path)), file_(std::fopen(path_.c_str(), "wb")) {
    if (!file_) fail();
  }

  // The bytes then outlast a crash of this process.
  void append(std::span<const std::byte> bytes) {
    if (bytes.empty()) return;
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
    if (std::fflush(file_.get()) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const {
    const char* cause = std::strerror(errno);
    throw UsageError(std::string(flag_) + ": cannot write " + path_ + ": " + cause);
  }

  const char* flag_;
  std::string path_;
  File file_;
};

}  // namespace retcon::tool
