using System;

namespace Retcon {
  // A copy of an effect's or a request's struct, which needs no boxing.
  internal readonly unsafe struct Payload {
    private const int Capacity = Native.RETCON_MAX_EFFECT_BYTES; // a request's is less

    private readonly Layout? layout;
    private readonly Storage storage;

    public Payload(Layout layout, void* data) {
      Storage copy = default;
      Buffer.MemoryCopy(data, copy.Bytes, Capacity, layout.Size);
      (this.layout, storage) = (layout, copy);
    }

    public string Name => layout?.Name ?? "";

    public bool Is<T>(out T value) where T : unmanaged {
      Storage copy = storage;
      bool matches = layout?.Type == typeof(T);
      value = matches ? Copies.Read<T>(copy.Bytes) : default;
      return matches;
    }

    private struct Storage {
      public fixed byte Bytes[Capacity];
    }
  }
}
