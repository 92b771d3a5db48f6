#include "agent.hpp"

#include <cstring>

#include "driver/adapter.hpp"

namespace retcon::ice {

Agent::Agent(GMainContext* context, const Settings& settings, retcon_machine other,
             driving::Inbox& inbox)
    : agent_(nice_agent_new(context, NICE_COMPATIBILITY_RFC5245)),
      address_(driving::to_address(other)),
      inbox_(inbox) {
  // UPnP would talk to the router unasked, and TCP holds fresh input back behind a lost packet.
  g_object_set(agent_, "upnp", FALSE, "ice-tcp", FALSE, "controlling-mode",
               gboolean{settings.machine < other}, "force-relay", gboolean{settings.relay_only},
               nullptr);
  if (std::optional<NiceAddress> local = settings.local)
    nice_agent_add_local_address(agent_, &*local);
  if (settings.stun) {
    g_object_set(agent_, "stun-server", settings.stun->host.c_str(), "stun-server-port",
                 guint{settings.stun->port}, nullptr);
  }
  stream_ = nice_agent_add_stream(agent_, 1);
  nice_agent_set_stream_name(agent_, stream_, "application");
  if (settings.turn) {
    nice_agent_set_relay_info(agent_, stream_, component, settings.turn->host.c_str(),
                              settings.turn->port, settings.turn_user.c_str(),
                              settings.turn_password.c_str(), NICE_RELAY_TYPE_TURN_UDP);
  }
  g_signal_connect(agent_, "candidate-gathering-done", G_CALLBACK(on_gathered), this);
  g_signal_connect(agent_, "component-state-changed", G_CALLBACK(on_state), this);
  nice_agent_attach_recv(agent_, stream_, component, context, on_data, this);
}

Agent::~Agent() {
  // libnice may hold the agent for longer, and must not call back then.
  g_signal_handlers_disconnect_by_data(agent_, this);
  nice_agent_attach_recv(agent_, stream_, component, nullptr, nullptr, nullptr);
  g_object_unref(agent_);
  g_free(offer_);
}

Result<> Agent::gather() {
  if (nice_agent_gather_candidates(agent_, stream_) != FALSE) return {};
  return driving::refusal("cannot open a socket on any local address", RETCON_TRANSPORT_FAILED);
}

const char* Agent::offer() {
  if (gathered_ && offer_ == nullptr) {
    offer_ = nice_agent_generate_local_stream_sdp(agent_, stream_, FALSE);
  }
  return offer_;
}

Result<> Agent::accept(const char* offer) {
  if (std::strlen(offer) > RETCON_ICE_MAX_OFFER_BYTES) {
    return driving::refusal("the offer is over 8192 bytes");
  }
  gchar* user = nullptr;
  gchar* password = nullptr;
  GSList* candidates = nice_agent_parse_remote_stream_sdp(agent_, stream_, offer, &user, &password);
  const char* fault = nullptr;
  if (user == nullptr || password == nullptr) {
    fault = "the offer lacks a=ice-ufrag or a=ice-pwd";
  } else if (candidates == nullptr) {
    fault = "the offer has a bad a=candidate, or none";
  } else if (nice_agent_set_remote_credentials(agent_, stream_, user, password) == FALSE ||
             nice_agent_set_remote_candidates(agent_, stream_, component, candidates) <= 0) {
    fault = "none of the offer's candidates can be used";
  }
  g_slist_free_full(candidates,
                    [](gpointer each) { nice_candidate_free(static_cast<NiceCandidate*>(each)); });
  g_free(user);
  g_free(password);
  if (fault != nullptr) return driving::refusal(fault);
  return {};
}

retcon_ice_path Agent::path() const {
  if (nice_agent_get_component_state(agent_, stream_, component) == NICE_COMPONENT_STATE_FAILED) {
    return RETCON_ICE_PATH_NONE;
  }
  NiceCandidate* local = nullptr;
  NiceCandidate* remote = nullptr;
  if (nice_agent_get_selected_pair(agent_, stream_, component, &local, &remote) == FALSE) {
    return RETCON_ICE_PATH_PENDING;
  }
  const bool relayed =
      local->type == NICE_CANDIDATE_TYPE_RELAYED || remote->type == NICE_CANDIDATE_TYPE_RELAYED;
  return relayed ? RETCON_ICE_PATH_RELAYED : RETCON_ICE_PATH_DIRECT;
}

const char* Agent::send(std::span<const std::uint8_t> datagram) {
  const retcon_ice_path now = path();
  if (now == RETCON_ICE_PATH_NONE) return "ICE found no path";
  if (now == RETCON_ICE_PATH_PENDING) return nullptr;
  const gint sent = nice_agent_send(agent_, stream_, component, static_cast<guint>(datagram.size()),
                                    reinterpret_cast<const gchar*>(datagram.data()));
  return sent < 0 ? "libnice could not send" : nullptr;
}

void Agent::begin_closing(int& open_agents) {
  ++open_agents;
  g_signal_handlers_disconnect_by_data(agent_, this);
  const auto closed = [](GObject*, GAsyncResult*, gpointer count) { --*static_cast<int*>(count); };
  nice_agent_close_async(agent_, closed, &open_agents);
}

void Agent::on_state(NiceAgent*, guint, guint, guint state, Agent* self) {
  if (state != NICE_COMPONENT_STATE_FAILED) return;
  self->inbox_.add_unreachable(self->address_, "ICE found no path");
}

void Agent::on_data(NiceAgent*, guint, guint, guint size, gchar* data, gpointer self) {
  auto* agent = static_cast<Agent*>(self);
  agent->inbox_.add_datagram(agent->address_, {reinterpret_cast<const std::uint8_t*>(data), size});
}

}  // namespace retcon::ice
