using System;

namespace Retcon {
  /// <summary>Bytes from a client to the server, or back.</summary>
  public readonly struct Message {
    internal Message(int from, Delivery delivery, ReadOnlyMemory<byte> data) =>
        (From, Delivery, Data) = (from, delivery, data);

    public int From { get; }
    public Delivery Delivery { get; }
    /// <summary>Good until the next message is taken.</summary>
    public ReadOnlyMemory<byte> Data { get; }
  }
}
