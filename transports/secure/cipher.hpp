// The keys of one handshake, and the sequence numbers that are their nonces.
#pragma once

#include <algorithm>
#include <bitset>

#include "crypto.hpp"

namespace retcon::secure {

class Cipher {
 public:
  enum class End { caller, answerer };

  struct Opened {
    std::size_t size;
    bool fresh;   // it has not been seen before
    bool recent;  // fresh or not, few have overtaken it
  };

  // Fails for a public key that would make the result predictable.
  static std::optional<Cipher> agree(End end, const Secret& secret, const KeyPair& ours,
                                     const PublicKey& theirs) {
    const auto exchange =
        end == End::caller ? crypto_kx_client_session_keys : crypto_kx_server_session_keys;
    Secret in;
    Secret out;
    if (exchange(in.data(), out.data(), ours.public_key.data(), ours.secret_key.data(),
                 theirs.data()) != 0) {
      return std::nullopt;
    }
    Cipher cipher;
    cipher.in_ = {digest(secret, "packets", {in}), digest(secret, "probes", {in})};
    cipher.out_ = {digest(secret, "packets", {out}), digest(secret, "probes", {out})};
    wipe(in);
    wipe(out);
    return cipher;
  }

  void seal(Kind kind, Slot slot, View plain, const retcon_address& to, retcon_packet& packet) {
    const std::uint64_t sequence = sent_++;
    write(Header{kind, slot, sequence}, to, packet);
    const Nonce nonce{.sequence = sequence};
    crypto_aead_chacha20poly1305_ietf_encrypt(packet.bytes + sizeof(Header), nullptr, plain.data(),
                                              plain.size(), packet.bytes, sizeof(Header), nullptr,
                                              view_of(nonce).data(), out_.packets.data());
    packet.size = plain.size() + RETCON_SEAL_BYTES;
  }

  // Nothing changes unless the packet is authentic. `plain` must have room for it.
  std::optional<Opened> open(const Header& header, View sealed, std::uint8_t* plain) {
    const std::uint64_t sequence = widen(header.sequence);
    const Nonce nonce{.sequence = sequence};
    if (crypto_aead_chacha20poly1305_ietf_decrypt(
            plain, nullptr, nullptr, sealed.data(), sealed.size(), view_of(header).data(),
            sizeof header, view_of(nonce).data(), in_.packets.data()) != 0) {
      return std::nullopt;
    }
    if (sequence >= expected_) {
      seen_ <<= static_cast<std::size_t>(sequence + 1 - expected_);
      expected_ = sequence + 1;
    }
    const auto age = static_cast<std::size_t>(expected_ - 1 - sequence);
    const bool fresh = age < seen_.size() && !seen_[age];
    if (fresh) seen_[age] = true;
    return Opened{sealed.size() - sizeof(Tag), fresh, age < recent_packets};
  }

  void sign(Probe& probe) const { probe.tag = tag_of(probe, out_); }
  [[nodiscard]] bool is_authentic(const Probe& probe) const {
    return same(probe.tag, tag_of(probe, in_));
  }

 private:
  static constexpr std::size_t window_packets = 1024;
  static constexpr std::size_t recent_packets = 64;

  struct Keys {
    Secret packets;
    Secret probes;
  };

  struct Nonce {
    Bytes<4> zeros{};
    Little<std::uint64_t> sequence;
  };

  static decltype(Probe::tag) tag_of(const Probe& probe, const Keys& keys) {
    return digest<decltype(Probe::tag)>(keys.probes, "probe", {tagged_part_of(probe)});
  }

  // The number nearest to the one expected that ends in these bits.
  [[nodiscard]] std::uint64_t widen(std::uint64_t low_bits) const {
    constexpr std::uint64_t span = std::uint64_t{1} << 8 * sizeof(Header::sequence);
    const std::uint64_t lowest = expected_ - std::min(expected_, span / 2);
    return lowest + (low_bits - lowest) % span;
  }

  Keys in_{};
  Keys out_{};
  std::uint64_t sent_ = 0;
  std::uint64_t expected_ = 0;
  std::bitset<window_packets> seen_;  // by age
};

}  // namespace retcon::secure
