using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Retcon {
  // Native copies of the arrays and text that one call of the C API points to.
  internal sealed unsafe class Arena : IDisposable {
    private readonly List<IntPtr> blocks = new List<IntPtr>();

    public T* Copy<T>(T[] items) where T : unmanaged {
      if (items.Length == 0) return null;
      IntPtr block = Marshal.AllocHGlobal(sizeof(T) * items.Length);
      blocks.Add(block);
      for (int i = 0; i < items.Length; ++i) ((T*)block)[i] = items[i];
      return (T*)block;
    }

    public byte* Text(string? text) =>
        text == null ? null : Copy(Encoding.UTF8.GetBytes(text + '\0'));

    public void Dispose() {
      foreach (IntPtr block in blocks) Marshal.FreeHGlobal(block);
      blocks.Clear();
    }
  }
}
