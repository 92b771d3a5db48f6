// Encryption through a gate of secure.h, and the calls that turn it on.
#include <algorithm>
#include <chrono>
#include <utility>

#include "driver.hpp"
#include "guarded.hpp"
#include "retcon/secure.hpp"

namespace retcon::driving {
namespace {

class GateCipher final : public Cipher {
 public:
  GateCipher(Gate gate, std::uint64_t room, const Token* token, bool only_admits)
      : gate_(std::move(gate)), room_(room), only_admits_(only_admits) {
    if (token != nullptr) token_ = *token;
  }

  Result<> connect(retcon_machine machine, const retcon_address& address) override {
    if (only_admits_) return {};  // ICE has a server add its clients too
    return gate_.connect(machine, address, token_ ? &*token_ : nullptr).map([&](auto session) {
      sessions_.of(machine) = session;
    });
  }

  // A match's clock may start again with the next match, but the gate's must not.
  void set_time(std::int64_t match_now_us) override {
    constexpr std::uint64_t longest_step_us = 3'600'000'000;
    if (match_now_us > match_now_us_) {
      const std::uint64_t step_us = static_cast<std::uint64_t>(match_now_us) - match_now_us_;
      now_us_ += static_cast<std::int64_t>(std::min(step_us, longest_step_us));
    }
    match_now_us_ = match_now_us;
  }

  std::optional<Packet> seal(retcon_machine to, std::span<const std::uint8_t> datagram) override {
    if (!gate_.seal(sessions_.of(to), datagram, now_us_, sealed_)) return std::nullopt;
    return Packet{&sealed_.to, {sealed_.bytes, sealed_.size}};
  }

  Opened open(const retcon_address& from, std::span<const std::uint8_t> packet) override {
    const auto unix_s = std::chrono::floor<std::chrono::seconds>(
        std::chrono::system_clock::now().time_since_epoch());
    const Gate::Arrival arrival = gate_.receive(from, packet, now_us_, unix_s.count());
    Opened opened;
    if (const retcon_packet* reply = arrival.reply) {
      opened.reply = Packet{&reply->to, {reply->bytes, reply->size}};
    }
    switch (arrival.verdict) {
      case RETCON_GATE_HANDSHAKE:
        return opened;
      case RETCON_GATE_DATAGRAM:
        opened.datagram = {arrival.data, arrival.size};
        break;
      case RETCON_GATE_OPENED:
      case RETCON_GATE_MOVED:
        break;
      default:
        opened.refused = true;
        return opened;
    }
    if (!has_seat(arrival)) {
      gate_.close(arrival.session);
      return {.refused = true};
    }
    sessions_.of(arrival.machine) = arrival.session;
    opened.machine = arrival.machine;
    opened.expired = only_admits_ && unix_s.count() >= arrival.expires_unix_s;
    return opened;
  }

  [[nodiscard]] std::size_t added_bytes() const override { return RETCON_SEAL_BYTES; }

 private:
  [[nodiscard]] bool has_seat(const Gate::Arrival& arrival) const {
    return is_machine(arrival.machine) &&
           (arrival.room == room_ || arrival.session == sessions_.of(arrival.machine));
  }

  Gate gate_;
  std::uint64_t room_;
  bool only_admits_;
  std::optional<Token> token_;
  PerMachine<Gate::Session> sessions_{};
  Gate::Packet sealed_{};
  std::int64_t match_now_us_ = 0;
  std::int64_t now_us_ = 0;
};

// A seat has one session, so with one for every seat none has to be closed to make room.
constexpr std::int32_t every_seat = RETCON_MAX_CLIENTS + 1;

retcon_status encrypt(retcon_driver* driver, const retcon_gate_options& options, std::uint64_t room,
                      const Token* token, retcon_error* error) {
  return guarded(error, [&] {
    return Gate::create(options).and_then([&](Gate&& gate) {
      return driver->encrypt(
          std::make_unique<GateCipher>(std::move(gate), room, token, options.token_key != nullptr));
    });
  });
}

}  // namespace
}  // namespace retcon::driving

retcon_status retcon_driver_use_shared_key(retcon_driver* driver, const retcon_key* key,
                                           retcon_machine machine, retcon_error* error) {
  using namespace retcon::driving;
  if (driver == nullptr || key == nullptr) return fail(error, "driver and key must not be NULL");
  return encrypt(driver, {.max_sessions = every_seat, .machine = machine, .shared_key = key}, 0,
                 nullptr, error);
}

retcon_status retcon_driver_admit_tokens(retcon_driver* driver, const retcon_key* key,
                                         uint64_t room, retcon_error* error) {
  using namespace retcon::driving;
  if (driver == nullptr || key == nullptr) return fail(error, "driver and key must not be NULL");
  return encrypt(driver, {.max_sessions = every_seat, .machine = RETCON_SERVER, .token_key = key},
                 room, nullptr, error);
}

retcon_status retcon_driver_use_token(retcon_driver* driver, const retcon_token* token,
                                      retcon_error* error) {
  using namespace retcon::driving;
  if (driver == nullptr || token == nullptr)
    return fail(error, "driver and token must not be NULL");
  retcon_claims claims{};
  if (const retcon_status status = retcon_token_read(token, &claims, error)) return status;
  return encrypt(driver, {.max_sessions = 1, .machine = claims.machine}, claims.room, token, error);
}
