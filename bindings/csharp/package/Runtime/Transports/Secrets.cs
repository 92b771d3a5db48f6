using System;
using static Retcon.Native;

namespace Retcon {
  public unsafe partial struct Key {
    public Key(ReadOnlySpan<byte> bytes) {
      fixed (byte* own = Bytes) Copies.Exactly(bytes, own, RETCON_KEY_BYTES, "key");
    }

    /// <summary>Draws a key from the system's random source.</summary>
    public static Key Generate() {
      Key key;
      RawError error;
      RetconException.Check(retcon_key_generate(&key, &error), &error);
      return key;
    }

    public readonly byte[] ToArray() {
      fixed (byte* own = Bytes) return Copies.ToArray(own, RETCON_KEY_BYTES);
    }
  }

  public unsafe partial struct Token {
    public Token(ReadOnlySpan<byte> bytes) {
      fixed (byte* own = Bytes) Copies.Exactly(bytes, own, RETCON_TOKEN_BYTES, "token");
    }

    /// <summary>For the back end, which shares the key with its servers and no player.</summary>
    public static Token Issue(Key key, Claims claims) {
      Token token;
      RawError error;
      RetconException.Check(retcon_token_issue(&key, &claims, &token, &error), &error);
      return token;
    }

    /// <summary>For the holder, to learn its seat. This checks only the format.</summary>
    public readonly Claims Read() {
      Token token = this;
      Claims claims;
      RawError error;
      RetconException.Check(retcon_token_read(&token, &claims, &error), &error);
      return claims;
    }

    /// <summary>It contains a secret, so hand it over by HTTPS and never log it.</summary>
    public readonly byte[] ToArray() {
      fixed (byte* own = Bytes) return Copies.ToArray(own, RETCON_TOKEN_BYTES);
    }
  }
}
