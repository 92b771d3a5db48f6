// The C functions. They check handles and arguments, and leave the rest to a session.
#include <cstring>
#include <utility>

#include "ggponet.h"
#include "log.hpp"
#include "peer_session.hpp"
#include "registry.hpp"
#include "spectator_session.hpp"
#include "sync_test.hpp"

namespace {

using retcon::ggpo::Inputs;
using retcon::ggpo::Network;
using retcon::ggpo::Patience;
using retcon::ggpo::Registry;
using retcon::ggpo::Session;
using retcon::ggpo::Shape;

template <class Call>
GGPOErrorCode with(GGPOSession* handle, Call call) {
  // This copy outlives a callback that closes the session.
  const std::shared_ptr<Session> session = Registry::instance().find(handle);
  if (!session) return GGPO_ERRORCODE_INVALID_SESSION;
  if (session->game().has_failed()) return GGPO_ERRORCODE_GENERAL_FAILURE;
  try {
    const GGPOErrorCode result = call(*session);
    return session->game().has_failed() ? GGPO_ERRORCODE_GENERAL_FAILURE : result;
  } catch (...) {
    session->game().fail("an exception has interrupted the session");
    throw;
  }
}

// For the calls that may save, load or move on, and so cannot come from inside a save or a load.
template <class Call>
GGPOErrorCode drive(GGPOSession* handle, Call call) {
  return with(handle, [&](Session& session) {
    return session.game().is_busy() ? GGPO_ERRORCODE_INVALID_REQUEST : call(session);
  });
}

// Clears `*session`, so that a game which ignores the result gets errors from then on.
bool can_start(GGPOSession** session, const GGPOSessionCallbacks* callbacks, const Shape& shape) {
  if (session != nullptr) *session = nullptr;
  return session != nullptr && callbacks != nullptr && shape.is_valid();
}

bool can_roll_back(const GGPOSessionCallbacks& callbacks) {
  return callbacks.save_game_state != nullptr && callbacks.load_game_state != nullptr &&
         callbacks.free_buffer != nullptr && callbacks.advance_frame != nullptr;
}

GGPOErrorCode start(std::shared_ptr<Session> made, const char* name, GGPOSession*& handle) {
  handle = Registry::instance().add(std::move(made));
  return with(handle, [&](Session& session) {
    session.game().begin(name);
    return GGPO_OK;
  });
}

GGPOErrorCode set_patience(GGPOSession* handle, int Patience::*setting, int ms) {
  return with(handle, [&](Session& session) {
    if (session.patience() == nullptr) return GGPO_ERRORCODE_UNSUPPORTED;
    if (ms < 0) return GGPO_ERRORCODE_INVALID_REQUEST;
    session.patience()->*setting = ms;
    return GGPO_OK;
  });
}

// A C caller's enum may hold any number, which C++ could not read as that type.
bool has_known_type(const GGPOPlayer& player) {
  unsigned type = 0;
  static_assert(sizeof type == sizeof player.type);
  std::memcpy(&type, &player.type, sizeof type);
  return type <= GGPO_PLAYERTYPE_SPECTATOR;
}

}  // namespace

GGPOErrorCode ggpo_start_session(GGPOSession** session, GGPOSessionCallbacks* cb, const char* game,
                                 int num_players, int input_size, unsigned short localport) {
  const Shape shape{num_players, input_size};
  if (!can_start(session, cb, shape) || !can_roll_back(*cb)) return GGPO_ERRORCODE_INVALID_REQUEST;
  std::unique_ptr<Network> network = Network::open(localport);
  if (!network) return GGPO_ERRORCODE_GENERAL_FAILURE;
  return start(std::make_shared<retcon::ggpo::PeerSession>(*cb, shape, std::move(network)), game,
               *session);
}

GGPOErrorCode ggpo_start_spectating(GGPOSession** session, GGPOSessionCallbacks* cb,
                                    const char* game, int num_players, int input_size,
                                    unsigned short local_port, const char* host_ip,
                                    unsigned short host_port) {
  const Shape shape{num_players, input_size};
  if (!can_start(session, cb, shape) || host_ip == nullptr) return GGPO_ERRORCODE_INVALID_REQUEST;
  std::unique_ptr<Network> network = Network::open(local_port);
  if (!network) return GGPO_ERRORCODE_GENERAL_FAILURE;
  const std::optional<retcon_address> host = network->resolve(host_ip, host_port);
  if (!host) return GGPO_ERRORCODE_INVALID_REQUEST;
  return start(
      std::make_shared<retcon::ggpo::SpectatorSession>(*cb, shape, std::move(network), *host), game,
      *session);
}

GGPOErrorCode ggpo_start_synctest(GGPOSession** session, GGPOSessionCallbacks* cb, const char* game,
                                  int num_players, int input_size, int frames) {
  const Shape shape{num_players, input_size};
  if (!can_start(session, cb, shape) || !can_roll_back(*cb) || frames < 1 ||
      frames > RETCON_MAX_PREDICTION_TICKS)
    return GGPO_ERRORCODE_INVALID_REQUEST;
  return start(std::make_shared<retcon::ggpo::SyncTest>(*cb, shape, frames), game, *session);
}

GGPOErrorCode ggpo_close_session(GGPOSession* session) {
  const std::shared_ptr<Session> closed = Registry::instance().take(session);
  if (!closed) return GGPO_ERRORCODE_INVALID_SESSION;
  closed->close();
  return GGPO_OK;
}

GGPOErrorCode ggpo_add_player(GGPOSession* session, GGPOPlayer* player, GGPOPlayerHandle* handle) {
  return with(session, [&](Session& open) {
    if (player == nullptr || !has_known_type(*player)) return GGPO_ERRORCODE_INVALID_REQUEST;
    GGPOPlayerHandle unwanted = GGPO_INVALID_HANDLE;
    return open.add_player(*player, handle != nullptr ? *handle : unwanted);
  });
}

GGPOErrorCode ggpo_disconnect_player(GGPOSession* session, GGPOPlayerHandle player) {
  return drive(session, [&](Session& open) { return open.disconnect_player(player); });
}

GGPOErrorCode ggpo_idle(GGPOSession* session, int timeout) {
  return drive(session, [&](Session& open) { return open.idle(timeout > 0); });
}

GGPOErrorCode ggpo_add_local_input(GGPOSession* session, GGPOPlayerHandle player, void* values,
                                   int size) {
  return drive(session, [&](Session& open) {
    if (values == nullptr || size != open.shape().input_bytes)
      return GGPO_ERRORCODE_INVALID_REQUEST;
    return open.add_local_input(
        player, {static_cast<const std::byte*>(values), static_cast<std::size_t>(size)});
  });
}

GGPOErrorCode ggpo_synchronize_input(GGPOSession* session, void* values, int size,
                                     int* disconnect_flags) {
  return drive(session, [&](Session& open) {
    const int needed = open.shape().players * open.shape().input_bytes;
    if (values == nullptr || size < needed) return GGPO_ERRORCODE_INVALID_REQUEST;
    Inputs inputs;
    const GGPOErrorCode result = open.synchronize_input(inputs);
    if (result != GGPO_OK) return result;
    std::memset(values, 0, size);
    std::memcpy(values, inputs.bytes.data(), needed);
    if (disconnect_flags != nullptr) *disconnect_flags = inputs.disconnect_flags;
    return GGPO_OK;
  });
}

GGPOErrorCode ggpo_advance_frame(GGPOSession* session) {
  return drive(session, [](Session& open) { return open.advance_frame(); });
}

GGPOErrorCode ggpo_set_frame_delay(GGPOSession* session, GGPOPlayerHandle player, int frame_delay) {
  return with(session, [&](Session& open) { return open.set_frame_delay(player, frame_delay); });
}

GGPOErrorCode ggpo_set_disconnect_timeout(GGPOSession* session, int timeout) {
  return set_patience(session, &Patience::timeout_ms, timeout);
}

GGPOErrorCode ggpo_set_disconnect_notify_start(GGPOSession* session, int timeout) {
  return set_patience(session, &Patience::interruption_ms, timeout);
}

GGPOErrorCode ggpo_get_network_stats(GGPOSession* session, GGPOPlayerHandle player,
                                     GGPONetworkStats* stats) {
  return with(session, [&](Session& open) {
    if (stats == nullptr) return GGPO_ERRORCODE_INVALID_REQUEST;
    return open.network_stats(player, *stats = {});
  });
}

void ggpo_log(GGPOSession* session, const char* fmt, ...) {
  va_list args;
  va_start(args, fmt);
  ggpo_logv(session, fmt, args);
  va_end(args);
}

void ggpo_logv(GGPOSession* session, const char* fmt, va_list args) {
  const std::shared_ptr<Session> open = Registry::instance().find(session);
  if (!open || fmt == nullptr) return;
  va_list copy;
  va_copy(copy, args);
  open->note(fmt, copy);
  va_end(copy);
  retcon::ggpo::write_log(fmt, args);
}
