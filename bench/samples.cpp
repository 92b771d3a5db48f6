// Takes the samples that scripts/bench makes its counted figures from.
#include "samples.hpp"

#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace bench {
namespace {

constexpr const char* usage = R"(Prints one sample on each line, as a key and a number.
usage: bench-samples peers SEED...
       bench-samples feel SEED...
       bench-samples snapshots bob|swing|wander|crates|runners|lull|rest SEED...
       bench-samples scale peers|server plain|recorded ENTITIES CLIENTS small|large SECONDS TICKS
       bench-samples history
)";

bool choose(const std::string& word, const std::string& no, const std::string& yes) {
  if (word != no && word != yes) {
    throw std::runtime_error("\"" + word + "\" is neither " + no + " nor " + yes);
  }
  return word == yes;
}

int number_of(const std::string& word) {
  if (word.empty() || word.size() > 9 || word.find_first_not_of("0123456789") != word.npos) {
    throw std::runtime_error("\"" + word + "\" is not a whole number below a billion");
  }
  return std::stoi(word);
}

// Returns false if the words name no part.
bool sample(const std::vector<std::string>& words) {
  if (words.empty()) return false;
  const std::string& part = words[0];
  if (part == "scale" && words.size() == 8) {
    sample_scale({.served = choose(words[1], "peers", "server"),
                  .recorded = choose(words[2], "plain", "recorded"),
                  .entities = number_of(words[3]),
                  .clients = number_of(words[4]),
                  .large_state = choose(words[5], "small", "large"),
                  .seconds = number_of(words[6]),
                  .counted_ticks = number_of(words[7])});
  } else if (part == "history" && words.size() == 1) {
    sample_history();
  } else if (part == "snapshots" && words.size() > 2) {
    for (std::size_t i = 2; i < words.size(); ++i) sample_snapshots(words[1], number_of(words[i]));
  } else if ((part == "peers" || part == "feel") && words.size() > 1) {
    const auto take = part == "peers" ? sample_peers : sample_feel;
    for (std::size_t i = 1; i < words.size(); ++i) take(number_of(words[i]));
  } else {
    return false;
  }
  return true;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    if (bench::sample({argv + 1, argv + argc})) return 0;
    std::fputs(bench::usage, stderr);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench-samples: %s\n", error.what());
    return 1;
  }
}
