using System;
using static Retcon.Native;

namespace Retcon {
  /// <summary>A map of shapes that never move. Any matches and threads may share one.</summary>
  public sealed unsafe class Scenery : IDisposable {
    private readonly Owner owner;

    public Scenery(params Shape[] shapes) {
      if (shapes == null) throw new ArgumentNullException(nameof(shapes));
      RawError error;
      IntPtr made;
      fixed (Shape* first = shapes) {
        RetconException.Check(
            retcon_scenery_create(first, (uint)shapes.Length, null, &made, &error), &error);
      }
      owner = new Owner(made);
    }

    /// <summary>For Game.Map.</summary>
    public Contact? Cast(Shape moving, Vec3 path) {
      if (owner.IsClosed) throw new ObjectDisposedException(nameof(Scenery));
      bool isHeld = false;
      owner.DangerousAddRef(ref isHeld);
      Contact contact = default;
      bool touches = retcon_scenery_cast(owner.DangerousGetHandle(), &moving, &path, &contact);
      owner.DangerousRelease();
      return touches ? contact : (Contact?)null;
    }

    /// <summary>Optional: one that no game refers to is freed by the garbage collector.</summary>
    public void Dispose() => owner.Dispose();

    private sealed class Owner : System.Runtime.InteropServices.SafeHandle {
      public Owner(IntPtr scenery) : base(IntPtr.Zero, true) => SetHandle(scenery);

      public override bool IsInvalid => handle == IntPtr.Zero;

      protected override bool ReleaseHandle() {
        retcon_scenery_destroy(handle);
        return true;
      }
    }
  }
}
