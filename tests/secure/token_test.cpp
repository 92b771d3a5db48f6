// What a token allows, and the kept samples of version 1.
#include <cstdio>
#include <string>

#include "ends.hpp"

namespace retcon::secure_test {
namespace {

template <class T>
T read_sample(const std::string& name) {
  T sample{};
  std::FILE* file = std::fopen((SAMPLES + name).c_str(), "rb");
  EXPECT_TRUE(file != nullptr && std::fread(&sample, sizeof sample, 1, file) == 1) << name;
  if (file != nullptr) std::fclose(file);
  return sample;
}

TEST(Token, OpensNoSessionOnceItHasExpired) {
  End server = host();
  server.unix_s = issue_s + 29;
  End client = guest(token_for(1, 0));
  const Sent hello = client.take(server.take(client.seal()).answer).answer;
  server.unix_s = issue_s + 30;
  const Heard heard = server.take(hello);
  EXPECT_EQ(heard.verdict, RETCON_GATE_EXPIRED);
  EXPECT_EQ(heard.reply, nullptr);
}

TEST(Token, ItsHolderCanChangeNeitherItsSeatNorItsLife) {
  constexpr std::size_t secret_at = 33;
  const Token token = token_for(1, 0);
  for (std::size_t byte = 5; byte < sizeof token; ++byte) {
    Token edited = token;
    edited.bytes[byte] ^= 1;
    End server = host();
    End client = guest(edited);
    shake(client, server);
    // Before the secret is only the holder's own copy of the claims.
    EXPECT_EQ(server.session != 0, byte < secret_at) << byte;
    EXPECT_EQ(server.session, server.gate.find(1, 0)) << byte;
  }
}

TEST(Token, ThatNamesANegativeMachineIsRefused) {
  constexpr std::size_t machine_at = 13;
  Token token = token_for(1, 0);
  std::memset(token.bytes + machine_at, 0xFF, sizeof(retcon_machine));
  EXPECT_EQ(read_token(token).error().message, "the token is damaged: it names no machine");
  EXPECT_FALSE(host().gate.connect(RETCON_SERVER, at(0), &token));
}

TEST(Token, AnEarlierOneCannotTakeASeatFromALaterOne) {
  End server = host();
  End earlier = guest(token_for(1, 0, issue_s - 1), 1);
  shake(earlier, server);
  End later = guest(token_for(1, 0), 2);
  shake(later, server);
  EXPECT_EQ(server.take(guest(token_for(1, 0, issue_s - 1)).seal()).verdict, RETCON_GATE_EXPIRED);
  EXPECT_TRUE(talk(later, server));
}

TEST(Token, TheSampleOfVersion1StillOpensItsSeat) {
  const auto token = read_sample<Token>("version-1.token");
  const Claims claims = read_token(token).value();
  EXPECT_EQ(std::tuple(claims.room, claims.machine, claims.user), std::tuple(42U, 3, 1001U));
  EXPECT_EQ(claims.expires_unix_s - claims.issued_unix_s, 60);
  End server = host(1, read_sample<Key>("sample.key"));
  server.unix_s = claims.issued_unix_s;
  End client = guest(token);
  shake(client, server);
  const Heard heard = server.take(client.seal());
  EXPECT_EQ(std::tuple(heard.room, heard.machine, heard.user), std::tuple(42U, 3, 1001U));
}

// It depends on every step of the handshake.
TEST(Packets, ASeededSessionSealsTheBytesOfVersion1) {
  End a = calling(peer(0, studio_key, 1), 1);
  End b = peer(1, studio_key, 2);
  std::vector<std::size_t> sizes;
  for (const Sent& packet : shake(a, b)) sizes.push_back(packet.bytes.size());
  EXPECT_EQ(sizes, (std::vector<std::size_t>{83, 43, 83, 53}));
  EXPECT_EQ(a.seal({1, 2}).bytes,
            (Bytes{0x15, 0x00, 0x00, 0x00, 0x00, 0x00, 0x66, 0xfb, 0x38, 0xee, 0xa3, 0x3a,
                   0x60, 0x53, 0x3e, 0x10, 0xfd, 0xca, 0x33, 0xc8, 0x8c, 0xcb, 0x01, 0x7e}));
}

}  // namespace
}  // namespace retcon::secure_test
