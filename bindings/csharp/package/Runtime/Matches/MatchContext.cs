using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;
using static Retcon.Native;

namespace Retcon {
  // Owns one native match, and knows which of the pointers that it has lent out are still good.
  internal sealed unsafe class MatchContext {
    private readonly List<GCHandle> handles = new List<GCHandle>();
    private long lastTicket;

    public MatchContext(Game game) {
      Game = game.Snapshot();
      Pointer = Callback.Context(Keep(GCHandle.Alloc(this)));
      Interlocked.Increment(ref Game.OpenMatches.Value);
    }

    public Game Game { get; }
    public void* Pointer { get; }
    public Fault Fault { get; } = new Fault();
    public IntPtr Handle { get; set; } // zero while it is being created
    public Action<Activity>? Activity { get; set; }
    public bool IsDisposed { get; private set; }
    public bool HasFailed { get; private set; }

    // A lease is good while its ticket is one of these two. Frames count down, and callbacks up.
    public long FrameTicket { get; private set; } = -1;
    public long CallbackTicket { get; private set; }
    public bool IsInCallback => CallbackTicket != 0;
    // The callback is part of a hit test, and those do not nest.
    public bool IsJudging { get; private set; }

    public void* Pin(Array data) =>
        (void*)Keep(GCHandle.Alloc(data, GCHandleType.Pinned)).AddrOfPinnedObject();

    public void EndFrame() => --FrameTicket;

    public void Dispose() {
      if (IsDisposed) return;
      IsDisposed = true;
      EndFrame();
      retcon_match_destroy(Handle);
      Handle = IntPtr.Zero;
      foreach (GCHandle handle in handles) handle.Free();
      Interlocked.Decrement(ref Game.OpenMatches.Value);
    }

    private GCHandle Keep(GCHandle handle) {
      handles.Add(handle);
      return handle;
    }

    // One callback from native code, from its start until it is disposed.
    public readonly ref struct Call {
      private readonly long outerTicket;
      private readonly bool wasJudging;

      public Call(void* pointer, bool judging = false) {
        Context = (MatchContext)Callback.Target(pointer);
        (outerTicket, wasJudging) = (Context.CallbackTicket, Context.IsJudging);
        Context.CallbackTicket = ++Context.lastTicket;
        Context.IsJudging = judging;
      }

      public MatchContext Context { get; }
      public Game Game => Context.Game;
      public bool IsWanted => !Context.HasFailed;

      public WorldHandle Lend(IntPtr world) =>
          new WorldHandle(new Lease(Context, Context.CallbackTicket), world);

      public void Fail(Exception exception) {
        Context.Fault.Hold(exception);
        if (Context.HasFailed) return;
        Context.HasFailed = true;
        if (Context.Handle == IntPtr.Zero) return;
        using var arena = new Arena();
        retcon_match_fail(Context.Handle, arena.Text(Describe(exception)));
      }

      public void Dispose() =>
          (Context.CallbackTicket, Context.IsJudging) = (outerTicket, wasJudging);

      // Message is the game's code too, and native frames are still below.
      private static string Describe(Exception exception) {
        try {
          return $"{exception.GetType().Name}: {exception.Message}";
        } catch (Exception) {
          return exception.GetType().Name;
        }
      }
    }
  }
}
