// The other machines are other processes. Only outgoing packets are impaired.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "retcon/random.hpp"
#include "retcon/udp.hpp"
#include "window/connection.hpp"

namespace window {
namespace {

using retcon::Udp;

// At a frame a tick it is a little over that, so that in play it is the ticks that pace the frames.
std::int64_t longest_sleep_us(int frames_per_second, int tick_rate) {
  return (frames_per_second == tick_rate ? 1'200'000 : 1'000'000) / frames_per_second;
}

std::string describe(const Launch& launch, const Udp& udp) {
  if (launch.role == Launch::Role::join) return fmt::format("joining {}", launch.host_address);
  const std::string& address = launch.listen_address;
  return fmt::format("listening on {}:{}", address.substr(0, address.rfind(':')), udp.port());
}

class UdpConnection final : public Connection {
 public:
  UdpConnection(retcon::Match match, Udp udp, const Launch& launch, Program& program)
      : match_(std::move(match)),
        udp_(std::move(udp)),
        program_(program),
        machine_(program.options().machine),
        frame_us_(longest_sleep_us(launch.frames_per_second, program.options().tick_rate)),
        description_(describe(launch, udp_)),
        // Else all links would lose the same packets.
        seed_(retcon::Random(launch.seed, static_cast<std::uint32_t>(machine_)).next()) {}

  retcon::Match& match() override { return match_; }
  retcon::Match* server() override { return machine_ == retcon::server ? &match_ : nullptr; }
  [[nodiscard]] std::string description() const override { return description_; }
  [[nodiscard]] double now_ms() const override {
    return static_cast<double>(Udp::now_us() - opened_us_) / 1000;
  }

  retcon::Result<> advance() override {
    const std::int64_t latest_us = updated_us_ + frame_us_;
    udp_.wait_until(match_.active() ? std::min(match_.next_update_us(), latest_us) : latest_us);
    updated_us_ = Udp::now_us();
    return program_.let_bot_play(machine_, match_).and_then([&] { return udp_.update(match_); });
  }

  std::vector<retcon::testkit::LoggedEvent> take_events() override {
    std::vector<retcon::testkit::LoggedEvent> events;
    for (const retcon::Event& event : match_.events()) {
      events.push_back({now_ms(), event.kind, event.tick, event.player, event.machine, event.value,
                        std::string(event.message)});
    }
    return events;
  }

  retcon::Result<> impair(const retcon_impairment& impairment) override {
    return udp_.impair(impairment, seed_);
  }

 private:
  retcon::Match match_;
  Udp udp_;
  Program& program_;
  retcon::MachineId machine_;
  std::int64_t frame_us_;
  std::string description_;
  std::uint64_t seed_;
  std::int64_t opened_us_ = Udp::now_us();
  std::int64_t updated_us_ = opened_us_;
};

}  // namespace

OpenedConnection connect_over_udp(const Launch& launch, Program& program) {
  const retcon::Options options = program.options();
  auto match = program.create_match(options);
  if (!match) return tl::make_unexpected(match.error());
  auto udp = Udp::open(launch.listen_address);
  if (!udp) return tl::make_unexpected(udp.error());
  if (launch.role == Launch::Role::join) {
    const auto added = udp->add_peer(host_machine(options), launch.host_address);
    if (!added) return tl::make_unexpected(added.error());
  }
  std::unique_ptr<Connection> connection =
      std::make_unique<UdpConnection>(std::move(*match), std::move(*udp), launch, program);
  return connection->impair(launch.tuning.impairment()).map([&] { return std::move(connection); });
}

}  // namespace window
