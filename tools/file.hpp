#pragma once

#include <cstdio>
#include <memory>

namespace retcon::tool {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// Unlike a stream, it says through errno why a call failed.
using File = std::unique_ptr<std::FILE, CloseFile>;

}  // namespace retcon::tool
