// ICE agents as a transport. An address is the other machine's number.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "agent.hpp"
#include "driver/adapter.hpp"

namespace retcon::ice {

class Adapter {
 public:
  explicit Adapter(Settings settings) : settings_(std::move(settings)) {}
  Adapter(const Adapter&) = delete;
  Adapter& operator=(const Adapter&) = delete;
  ~Adapter() {
    {
      const Scope scope(context_);
      for (auto& [machine, agent] : agents_) agent.begin_closing(closing_);
      const std::int64_t deadline_us = retcon_driver_now_us() + 5'000'000;
      while (closing_ > 0 && retcon_driver_now_us() < deadline_us) serve_for(10'000);
      agents_.clear();
      retired_.clear();
      serve_without_waiting();
    }
    g_main_context_unref(context_);
  }

  [[nodiscard]] retcon_machine machine() const { return settings_.machine; }

  Result<> start(retcon_machine other) {
    const Scope scope(context_);
    if (closing_ == 0) retired_.clear();
    if (auto old = agents_.extract(other)) {
      retired_.push_back(std::move(old));
      retired_.back().mapped().begin_closing(closing_);
    }
    Agent& agent = agents_.try_emplace(other, context_, settings_, other, inbox_).first->second;
    Result<> started = agent.gather();
    if (!started) agents_.erase(other);
    return started;
  }

  // Lets libnice work, then calls `use` with that machine's agent if it has one.
  template <class T, class Use>
  T with_agent(retcon_machine other, T otherwise, Use use) {
    const Scope scope(context_);
    serve_without_waiting();
    const auto found = agents_.find(other);
    if (found == agents_.end()) return otherwise;
    return use(found->second);
  }

  const char* send(const retcon_address& to, std::span<const std::uint8_t> datagram) {
    const Scope scope(context_);
    const auto found = agents_.find(driving::from_address<retcon_machine>(to));
    return found != agents_.end() ? found->second.send(datagram) : "it has no ICE session";
  }

  retcon_incoming_kind receive(retcon_incoming& incoming) {
    const Scope scope(context_);
    if (inbox_.empty()) serve_without_waiting();
    return inbox_.take(incoming);
  }

  bool wait(std::int64_t timeout_us) {
    const Scope scope(context_);
    if (!inbox_.has_datagram()) serve_for(timeout_us);
    return inbox_.has_datagram();
  }

 private:
  // GLib finishes asynchronous work in the thread's default context, which may be the game's.
  struct Scope {
    explicit Scope(GMainContext* own) : context(own) { g_main_context_push_thread_default(own); }
    ~Scope() { g_main_context_pop_thread_default(context); }
    GMainContext* context;
  };

  void serve_without_waiting() {
    constexpr int most_rounds = 64;
    for (int round = 0; round < most_rounds; ++round) {
      if (g_main_context_iteration(context_, FALSE) == FALSE) return;
    }
  }

  void serve_for(std::int64_t timeout_us) {
    GSource* alarm = g_timeout_source_new(static_cast<guint>((timeout_us + 999) / 1000));
    const auto ring = [](gpointer) -> gboolean { return G_SOURCE_CONTINUE; };
    g_source_set_callback(alarm, ring, nullptr, nullptr);
    g_source_attach(alarm, context_);
    g_main_context_iteration(context_, TRUE);
    g_source_destroy(alarm);
    g_source_unref(alarm);
  }

  Settings settings_;
  driving::Inbox inbox_;
  GMainContext* context_ = g_main_context_new();
  std::map<retcon_machine, Agent> agents_;
  std::vector<decltype(agents_)::node_type> retired_;  // until their relays are free
  int closing_ = 0;
};

}  // namespace retcon::ice
