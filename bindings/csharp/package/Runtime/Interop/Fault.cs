using System;
using System.Runtime.ExceptionServices;

namespace Retcon {
  // Carries an exception past native frames, which it must not unwind.
  internal sealed class Fault {
    private ExceptionDispatchInfo? held;

    public bool IsHeld => held != null;

    public void Hold(Exception exception) => held ??= ExceptionDispatchInfo.Capture(exception);

    // Throws it once, with the stack trace that it had.
    public void Rethrow() {
      ExceptionDispatchInfo? thrown = held;
      held = null;
      thrown?.Throw();
    }
  }
}
