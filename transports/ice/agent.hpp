// The ICE session with one other machine. libnice gives an agent one role, so each has its own.
#pragma once

#include <nice/agent.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "driver/inbox.hpp"
#include "retcon/ice.h"
#include "udp/ipv4.hpp"

namespace retcon::ice {

struct Settings {
  retcon_machine machine = RETCON_NO_MACHINE;
  std::optional<NiceAddress> local;
  std::optional<udp::Ipv4> stun;
  std::optional<udp::Ipv4> turn;
  std::string turn_user;
  std::string turn_password;
  bool relay_only = false;
};

// `context` must be the thread's default during every call.
class Agent {
 public:
  Agent(GMainContext* context, const Settings& settings, retcon_machine other,
        driving::Inbox& inbox);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  Result<> gather();
  const char* offer();
  Result<> accept(const char* offer);
  [[nodiscard]] retcon_ice_path path() const;
  const char* send(std::span<const std::uint8_t> datagram);

  // Asks the TURN server to free the relay. The count drops when it has.
  void begin_closing(int& open_agents);

 private:
  static constexpr guint component = 1;

  static void on_gathered(NiceAgent*, guint, Agent* self) { self->gathered_ = true; }
  static void on_state(NiceAgent*, guint, guint, guint state, Agent* self);
  static void on_data(NiceAgent*, guint, guint, guint size, gchar* data, gpointer self);

  NiceAgent* agent_;
  guint stream_ = 0;
  retcon_address address_;
  driving::Inbox& inbox_;
  bool gathered_ = false;
  char* offer_ = nullptr;
};

}  // namespace retcon::ice
