// Hashes, random bytes and key pairs, from libsodium.
#pragma once

#include <sodium.h>

#include <atomic>
#include <initializer_list>
#include <string_view>

#include "format.hpp"

namespace retcon::secure {

// The start of keyed BLAKE2b-256. Each use has a label of its own, and parts of fixed sizes.
template <class Out = Secret>
Out digest(View key, std::string_view label, std::initializer_list<View> parts = {}) {
  static_assert(sizeof(Out) <= sizeof(Secret));
  crypto_generichash_state state;
  crypto_generichash_init(&state, key.data(), key.size(), sizeof(Secret));
  const auto label_size = static_cast<std::uint8_t>(label.size());
  crypto_generichash_update(&state, &label_size, 1);
  crypto_generichash_update(&state, reinterpret_cast<const std::uint8_t*>(label.data()),
                            label_size);
  for (const View part : parts) crypto_generichash_update(&state, part.data(), part.size());
  Secret whole;
  crypto_generichash_final(&state, whole.data(), whole.size());
  Out out;
  std::memcpy(out.data(), whole.data(), out.size());
  return out;
}

// Takes as long wherever they differ.
template <class T>
bool same(const T& a, const T& b) {
  return sodium_memcmp(view_of(a).data(), view_of(b).data(), sizeof a) == 0;
}

template <class T>
void wipe(T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  sodium_memzero(&value, sizeof value);
}

// Any thread may draw from it.
class Entropy {
 public:
  explicit Entropy(std::uint64_t insecure_seed) : seed_(insecure_seed) {}

  Secret draw() {
    if (seed_ != 0) {
      const Little<std::uint64_t> seed = seed_;
      const Little<std::uint64_t> count = draws_++;
      return digest(Secret{}, "seeded", {seed.bytes, count.bytes});
    }
    Secret drawn;
    randombytes_buf(drawn.data(), drawn.size());
    return drawn;
  }

 private:
  std::uint64_t seed_;
  std::atomic<std::uint64_t> draws_ = 0;
};

// X25519, for one handshake.
struct KeyPair {
  PublicKey public_key;
  Secret secret_key;

  static KeyPair draw(Entropy& entropy) {
    KeyPair pair;
    Secret seed = entropy.draw();
    crypto_kx_seed_keypair(pair.public_key.data(), pair.secret_key.data(), seed.data());
    wipe(seed);
    return pair;
  }
};

}  // namespace retcon::secure
