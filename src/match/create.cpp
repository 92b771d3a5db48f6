// The one place that knows every role.
#include <new>

#include "match/client.hpp"
#include "match/peer.hpp"
#include "match/relay.hpp"
#include "match/relay_client.hpp"
#include "match/rerun.hpp"
#include "match/server.hpp"
#include "match/spectator.hpp"

namespace retcon::core {
namespace {

template <class Role, class... More>
Match* build(const retcon_game& game, const retcon_options& options, Memory& memory,
             const More&... more) {
  static_assert(std::is_trivially_destructible_v<Role> && alignof(Role) <= Memory::alignment);
  void* place = memory.take_bytes(sizeof(Role));
  return place != nullptr ? new (place) Role(game, options, more..., memory) : nullptr;
}

Match* build_role(const retcon_game& game, const retcon_options& options, Memory& memory) {
  const Config config(options);
  if (config.served && config.self == RETCON_SERVER) return build<Server>(game, options, memory);
  if (config.served) return build<Client>(game, options, memory);
  if (config.self == RETCON_SERVER) return build<Relay>(game, options, memory);
  if (config.spectating()) return build<Spectator>(game, options, memory);
  if (config.relayed()) return build<RelayClient>(game, options, memory);
  return build<Peer>(game, options, memory);
}

}  // namespace

Match* Match::create(const retcon_game& game, const retcon_options& options, Memory& memory) {
  Match* match = reserve(game, options, memory);
  if (match != nullptr) match->set_up();
  return match;
}

Match* Match::create_playback(const retcon_game& game, const retcon_options& options,
                              const Reel& reel, const retcon_playback_options& playback,
                              Memory& memory) {
  Match* match = hand_memory(build<Rerun>(game, options, memory, reel, playback), memory);
  if (match != nullptr) match->set_up();
  return match;
}

Match* Match::reserve(const retcon_game& game, const retcon_options& options, Memory& memory) {
  return hand_memory(build_role(game, options, memory), memory);
}

void Match::rebuild(const retcon_game& game, const retcon_options& options) {
  Memory memory = memory_;
  memory.rewind();
  reserve(game, options, memory);
}

Match* Match::hand_memory(Match* match, Memory& memory) {
  if (memory.failed()) {
    memory.release_all();
    return nullptr;
  }
  match->memory_ = memory;
  return match;
}

void Match::destroy() {
  tear_down();
  Memory memory = memory_;
  memory.release_all();
}

}  // namespace retcon::core
