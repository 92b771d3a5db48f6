using System;

namespace Retcon {
  /// <summary>
  /// Moves datagrams for a Driver. It may lose, repeat and reorder them, but not split or join
  /// them, and it must not block. Its exception is thrown again by the driver, and play can go on.
  /// </summary>
  public interface ITransport {
    /// <summary>Sends up to 1,200 bytes.</summary>
    void Send(Address to, ReadOnlySpan<byte> datagram);

    /// <summary>Fills in one datagram that has arrived, or returns false.</summary>
    bool Receive(Span<byte> buffer, out int size, out Address from);
  }
}
