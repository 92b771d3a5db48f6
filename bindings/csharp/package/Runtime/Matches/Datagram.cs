using System;

namespace Retcon {
  /// <summary>Bytes for a transport to send.</summary>
  public readonly struct Datagram {
    internal Datagram(int to, ReadOnlyMemory<byte> data) => (To, Data) = (to, data);

    /// <summary>A machine.</summary>
    public int To { get; }
    /// <summary>Good until the next datagram is taken.</summary>
    public ReadOnlyMemory<byte> Data { get; }
  }
}
