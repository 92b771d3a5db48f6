using System;

namespace Retcon {
  public unsafe partial struct Address {
    /// <summary>Up to 32 bytes, whose meaning is their transport's. The rest are zero.</summary>
    public Address(ReadOnlySpan<byte> bytes) {
      this = default;
      if (bytes.Length > sizeof(Address)) {
        throw new ArgumentException($"an address has up to {sizeof(Address)} bytes", nameof(bytes));
      }
      fixed (byte* own = Bytes) bytes.CopyTo(new Span<byte>(own, sizeof(Address)));
    }

    /// <summary>Writes as many of its bytes as there is room for.</summary>
    public readonly void CopyTo(Span<byte> bytes) {
      fixed (byte* own = Bytes) {
        new ReadOnlySpan<byte>(own, Math.Min(sizeof(Address), bytes.Length)).CopyTo(bytes);
      }
    }
  }
}
