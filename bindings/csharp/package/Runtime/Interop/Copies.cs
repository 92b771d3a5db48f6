using System;
using System.Text;

namespace Retcon {
  // Copies out of native memory, so that nothing that a caller holds can dangle.
  internal static unsafe class Copies {
    public static T Read<T>(void* source) where T : unmanaged {
      T value;
      Buffer.MemoryCopy(source, &value, sizeof(T), sizeof(T));
      return value;
    }

    public static void Write<T>(T value, void* target) where T : unmanaged =>
        Buffer.MemoryCopy(&value, target, sizeof(T), sizeof(T));

    public static string Text(byte* text) =>
        text == null ? "" : Encoding.UTF8.GetString(text, Length(text));

    // `target` must be zeroed. Its last byte stays so.
    public static void Text(byte* text, byte* target, int capacity) {
      if (text == null) return;
      Buffer.MemoryCopy(text, target, capacity, Math.Min(Length(text), capacity - 1));
    }

    public static byte[] ToArray(byte* data, nuint size) =>
        new ReadOnlySpan<byte>(data, checked((int)size)).ToArray();

    // Allocates only when `buffer` has to grow.
    public static ReadOnlyMemory<byte> Into(ref byte[] buffer, byte* data, nuint size) {
      int length = checked((int)size);
      if (buffer.Length < length) buffer = new byte[Math.Max(length, 2 * buffer.Length)];
      new ReadOnlySpan<byte>(data, length).CopyTo(buffer);
      return new ReadOnlyMemory<byte>(buffer, 0, length);
    }

    public static void Exactly(ReadOnlySpan<byte> bytes, byte* target, int size, string what) {
      if (bytes.Length != size) {
        throw new ArgumentException(
            $"a {what} has {size} bytes, not {bytes.Length}", nameof(bytes));
      }
      bytes.CopyTo(new Span<byte>(target, size));
    }

    private static int Length(byte* text) {
      int length = 0;
      while (text[length] != 0) ++length;
      return length;
    }
  }
}
