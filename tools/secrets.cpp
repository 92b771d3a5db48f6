#include "secrets.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "errors.hpp"
#include "file.hpp"

namespace retcon::tool {
namespace {

template <class Secret>
Secret read_secret(const char* flag, const std::string& path, const char* what) {
  const File file(std::fopen(path.c_str(), "rb"));
  Secret secret{};
  const std::size_t size = file ? std::fread(secret.bytes, 1, sizeof secret, file.get()) : 0;
  if (!file || std::ferror(file.get()) != 0) {
    const char* cause = std::strerror(errno);
    throw UsageError(fmt::format("{}: cannot read {}: {}", flag, path, cause));
  }
  if (size == sizeof secret && std::fgetc(file.get()) == EOF) return secret;
  throw UsageError(fmt::format("{}: {} is {} raw bytes, but {} has {}", flag, what, sizeof secret,
                               path, size < sizeof secret ? std::to_string(size) : "more"));
}

}  // namespace

Key read_key_file(const char* flag, const std::string& path) {
  return read_secret<Key>(flag, path, "a key");
}

Token read_token_file(const char* flag, const std::string& path) {
  const auto token = read_secret<Token>(flag, path, "a token");
  if (const Result<Claims> claims = read_token(token); !claims) {
    throw UsageError(fmt::format("{}: {}: {}", flag, path, claims.error().message));
  }
  return token;
}

void write_token_file(const char* flag, const std::string& path, const Token& token) {
  const mode_t usual_mask = umask(S_IRWXG | S_IRWXO);
  const File file(std::fopen(path.c_str(), "wb"));
  umask(usual_mask);
  if (file && std::fwrite(token.bytes, sizeof token, 1, file.get()) == 1 &&
      std::fflush(file.get()) == 0) {
    return;
  }
  const char* cause = std::strerror(errno);
  throw UsageError(fmt::format("{}: cannot write {}: {}", flag, path, cause));
}

}  // namespace retcon::tool
