// Usage: retcon_fuzz TARGET PATH [libFuzzer's arguments]
// A PATH that is a folder is the corpus, and gets the target's seeds. A file is run once.
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "target.hpp"

namespace {

retcon::fuzz::Target chosen;

void write_seeds(const std::filesystem::path& corpus) {
  for (int number = 0; const retcon::fuzz::Octets& seed : chosen.seeds) {
    std::ofstream(corpus / ("seed-" + std::to_string(number++)), std::ios::binary)
        .write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed));
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace retcon::fuzz;
  const std::map<std::string, Target (*)()> targets{{"peers", peers_target},
                                                    {"server", server_target},
                                                    {"client", client_target},
                                                    {"migration", migration_target},
                                                    {"recording", recording_target},
                                                    {"gate", gate_target},
                                                    {"text", text_target}};
  char** words = *arguments;
  if (*count < 3 || !targets.contains(words[1])) {
    std::fputs("Usage: retcon_fuzz TARGET PATH [libFuzzer's arguments]\nTargets:", stderr);
    for (const auto& [name, make] : targets) std::fprintf(stderr, " %s", name.c_str());
    std::fputs("\n", stderr);
    std::exit(2);
  }
  chosen = targets.at(words[1])();
  if (std::filesystem::is_directory(words[2])) write_seeds(words[2]);
  words[1] = words[0];
  ++*arguments;
  --*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  retcon::fuzz::Script script(data, size);
  chosen.run(script);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
