using System;

namespace Retcon {
  // The right to use pointers into a match, for one callback or one frame.
  internal readonly struct Lease {
    private readonly MatchContext? context;
    private readonly long ticket;

    public Lease(MatchContext context, long ticket) =>
        (this.context, this.ticket) = (context, ticket);

    public bool IsGood =>
        context != null && (ticket == context.CallbackTicket || ticket == context.FrameTicket);

    public MatchContext Check(string holder) => IsGood ? context! : throw Expired(holder);

    public Exception Expired(string holder) {
      if (context == null) return new InvalidOperationException($"this {holder} is of no match");
      if (context.IsDisposed) {
        return new ObjectDisposedException(nameof(Match), $"this {holder}'s match is disposed");
      }
      string end = ticket > 0 ? "outside its callback" : "after its frame";
      return new InvalidOperationException(
          $"this {holder} is used {end}: keep an EntityId or a copy of the value instead");
    }
  }
}
