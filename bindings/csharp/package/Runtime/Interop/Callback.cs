using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Retcon {
  // What native code needs to call a static method, and to find an object from there.
  internal static unsafe class Callback {
    // A function pointer does not keep its delegate alive.
    private static readonly List<Delegate> Kept = new List<Delegate>();

    public static IntPtr To<T>(T method) where T : Delegate {
      lock (Kept) Kept.Add(method);
      return Marshal.GetFunctionPointerForDelegate(method);
    }

    public static void* Context(GCHandle handle) => (void*)GCHandle.ToIntPtr(handle);

    public static object Target(void* context) => GCHandle.FromIntPtr((IntPtr)context).Target!;
  }
}
