// Each command prints its report and returns the exit status, or throws one of errors.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "errors.hpp"

namespace retcon::tool {

struct RunArguments {
  std::string scenario;
  std::optional<std::uint64_t> seed;
  std::optional<std::string> trace_directory;
  std::optional<std::string> record_file;
  std::optional<std::string> record_directory;
  bool json = false;
};

struct PlayArguments {
  std::string machine;
  std::string listen;
  std::vector<std::string> peers;  // each MACHINE=ADDRESS
  std::optional<double> wait_seconds;
  std::optional<std::string> key_file;
  std::optional<std::string> token_file;
};

struct TokenArguments {
  std::string key_file;
  std::string output;
  std::uint64_t room = 0;
  std::uint64_t machine = 0;
  std::uint64_t user = 0;
  std::uint64_t expires_in_seconds = 60;
};

struct ReplayArguments {
  std::string file;
  std::string other_file;
  std::optional<std::string> tracks;
  std::optional<std::string> output;
  bool json = false;
};

struct ServeArguments {
  std::string config;
  bool open_without_key = false;
  bool check = false;
};

struct LoadArguments {
  std::string config;
  std::optional<std::string> kind;
  std::optional<std::string> server;
  std::optional<std::string> api;
  int rooms = 1;
  int threads = 1;
  double seconds = 10;
  bool json = false;
};

struct SoakArguments {
  std::uint64_t first_seed = 1;
  std::uint64_t last_seed = 1000;
  std::string game = "mixer";
  std::optional<std::string> mode;
  std::optional<std::int64_t> leak_at_tick;
  std::optional<std::string> trace_directory;
  int threads = 1;
  bool json = false;
};

ExitStatus soak(const SoakArguments& arguments);
ExitStatus serve(const ServeArguments& arguments);
ExitStatus load(const LoadArguments& arguments);
ExitStatus sim(const RunArguments& arguments);
ExitStatus play(const RunArguments& arguments, const PlayArguments& network);
ExitStatus check(const RunArguments& arguments);
ExitStatus make_token(const TokenArguments& arguments, bool json);
ExitStatus replay_verify(const ReplayArguments& arguments);
ExitStatus replay_diff(const ReplayArguments& arguments);
ExitStatus replay_info(const ReplayArguments& arguments);
ExitStatus replay_report(const ReplayArguments& arguments);

}  // namespace retcon::tool
