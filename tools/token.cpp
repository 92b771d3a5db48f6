// `retcon token`: what a studio's back end does for each player.
#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "commands.hpp"
#include "secrets.hpp"

namespace retcon::tool {

ExitStatus make_token(const TokenArguments& arguments, bool json) {
  const Key key = read_key_file("--key", arguments.key_file);
  std::error_code absent;
  if (std::filesystem::equivalent(arguments.key_file, arguments.output, absent)) {
    throw UsageError("--output: that is the key's file");
  }
  const std::chrono::seconds now =
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
  const Claims claims{
      .room = arguments.room,
      .machine = static_cast<retcon_machine>(arguments.machine),
      .user = arguments.user,
      .issued_unix_s = now.count(),
      .expires_unix_s = now.count() + static_cast<std::int64_t>(arguments.expires_in_seconds)};
  const Result<Token> token = issue_token(key, claims);
  if (!token) throw std::runtime_error(token.error().message);
  write_token_file("--output", arguments.output, *token);
  if (json) {
    fmt::print(R"({{"ok":true,"room":{},"machine":{},"user":{},"expires":{}}})"
               "\n",
               claims.room, claims.machine, claims.user, claims.expires_unix_s);
  } else {
    fmt::print(stderr, "A token for machine {} of room {}, good for {} s\n", claims.machine,
               claims.room, arguments.expires_in_seconds);
  }
  return exit_good;
}

}  // namespace retcon::tool
