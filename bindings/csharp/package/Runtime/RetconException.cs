using System;

namespace Retcon {
  /// <summary>A call that Retcon refused. The message names the cause and the limit.</summary>
  public sealed class RetconException : Exception {
    internal RetconException(Status status, string message) : base(message) => Status = status;

    public Status Status { get; }

    internal static unsafe void Check(Status status, RawError* error) {
      if (status != Status.Ok) throw new RetconException(status, Copies.Text(error->Message));
    }

    internal static RetconException InvalidGame(string message) =>
        new RetconException(Status.InvalidGame, message);
  }
}
