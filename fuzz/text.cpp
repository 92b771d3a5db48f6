// The small parsers of text. An input's last byte chooses one.
#include <netdb.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "../tools/errors.hpp"
#include "../tools/toml_text.hpp"
#include "../transports/udp/ipv4.hpp"
#include "retcon/rooms/endpoint.hpp"
#include "target.hpp"
#include "tracks/recording.hpp"

// The linker puts this in the place of getaddrinfo, so that no invented name is ever looked up.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" decltype(getaddrinfo) __real_getaddrinfo;
extern "C" int __wrap_getaddrinfo(const char* host, const char* port, const addrinfo* hints,
                                  addrinfo** found) {
  if (host == nullptr) return EAI_NONAME;
  addrinfo numeric = *hints;
  numeric.ai_flags |= AI_NUMERICHOST;
  return __real_getaddrinfo(host, port, &numeric, found);
}
// NOLINTEND(readability-identifier-naming)

namespace retcon::fuzz {
namespace {

enum Language { address, toml, tracks_file, languages };

void read_address(std::string_view text) {
  for (const auto resolve : {udp::resolve_local_ipv4, udp::resolve_peer_ipv4}) {
    const Result<udp::Ipv4> first = resolve(text);
    require(!first || resolve(first->host + ":" + std::to_string(first->port)).value() == *first,
            "an address reads back as itself");
  }
  if (const auto endpoint = rooms::Endpoint::parse(text)) {
    require(rooms::Endpoint::parse(endpoint->text()).value().text() == endpoint->text(),
            "an endpoint reads back as itself");
  }
}

void read_toml(std::string_view text) {
  try {
    tool::check_toml_depth("file", text);
  } catch (const tool::UsageError& error) {
    require(text.size() >= 16 && std::string_view(error.what()).starts_with("file:"),
            "only a deep file is refused, and by its name");
  }
}

void read_tracks(std::string_view text) {
  const int file = memfd_create("tracks", 0);
  require(write(file, text.data(), text.size()) == std::ssize(text), "the file can be written");
  const auto recording = tracks::read_recording("/dev/fd/" + std::to_string(file),
                                                {.start_tick = 0, .ticks = 2, .max_entities = 4});
  close(file);
  if (!recording) return;
  for (const tracks::Line& line : recording->lines) {
    for (const tracks::Row& row : line) {
      const auto [x, y, z, w] = row.rotation;
      require(std::abs(x * x + y * y + z * z + w * w - 1) < 1e-9, "a rotation has unit length");
      require(tracks::find(line, row.id) == &row, "ids ascend");
      for (const double part : row.position)
        require(std::abs(part) <= tracks::max_coordinate, "a position is in range");
    }
  }
}

void read_text(Script& script) {
  const int language = pick(script, languages);
  // With no zero after it, so that a read past its end is seen.
  const std::vector bytes = script.ConsumeRemainingBytes<char>();
  const std::string_view text(bytes.data(), bytes.size());
  if (language == address) read_address(text);
  if (language == toml) read_toml(text);
  if (language == tracks_file) read_tracks(text);
}

Octets text_seed(Language language, std::string_view text) {
  Octets seed(text.begin(), text.end());
  seed.push_back(language);
  return seed;
}

}  // namespace

Target text_target() {
  return {read_text,
          {text_seed(address, "127.0.0.1:7000"), text_seed(address, "[::ffff:127.0.0.1]:65535"),
           text_seed(address, "[::]:0"), text_seed(address, "0.0.0.0:1"),
           text_seed(toml, "a.b = [[[[[[[[[[[[[[[{c = 1}]]]]]]]]]]]]]]] # [\nd = '''['''\n"),
           text_seed(toml, R"(a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p = ["\"", """."""""])"),
           text_seed(tracks_file, "\xEF\xBB\xBF{\"tick\": 0, \"entities\": [null, true, NaN]}"),
           text_seed(tracks_file, R"({"tick": 0, "entities": [[1, 0.5, -2, 4e3], [0, 0, 0, 0]]}

{"entities": [[7.0, 1, 2, 3, 0, 1e-300, 0, 1]], "teleported": [7], "tick": 1}
{"tick": 2, "entities": []}
{"tick": 3, "entities": []})")}};
}

}  // namespace retcon::fuzz
