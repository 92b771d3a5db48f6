using static Retcon.Native;

namespace Retcon {
  /// <summary>How a request stands. It is a copy, and may be kept.</summary>
  public readonly struct Answer {
    private readonly RawAnswer raw;
    private readonly Payload payload;

    internal unsafe Answer(RawAnswer* raw, Layout layout) {
      this.raw = *raw;
      payload = new Payload(layout, raw->Data);
    }

    public RequestId Id => raw.Id;
    /// <summary>Of its type.</summary>
    public string Name => payload.Name;
    public int Player => raw.Player;
    public EntityId Target => raw.Target;
    public Outcome Outcome => raw.Outcome;
    /// <summary>The outcome is Accepted.</summary>
    public bool Accepted => Outcome == Outcome.Accepted;
    /// <summary>The game's own, or below 0 one of Retcon.Reason.</summary>
    public int Reason => raw.Reason;
    /// <summary>In which the authority decided.</summary>
    public long Tick => raw.Tick;
    /// <summary>From that tick: the cooldown, or the time to retry.</summary>
    public int WaitMs => raw.WaitMs;

    /// <summary>Whether a T was asked for, and if so its struct.</summary>
    public bool Is<T>(out T value) where T : unmanaged => payload.Is(out value);
  }

  /// <summary>Retcon's own reasons for an answer. A game's are 0 and above.</summary>
  public static class Reason {
    public const int CoolingDown = RETCON_REASON_COOLING_DOWN;
    public const int TooFrequent = RETCON_REASON_TOO_FREQUENT;
    public const int NoTarget = RETCON_REASON_NO_TARGET;
    /// <summary>The step did not accept or reject it.</summary>
    public const int Unanswered = RETCON_REASON_UNANSWERED;
    /// <summary>It timed out. It has not taken effect, and never will.</summary>
    public const int Expired = RETCON_REASON_EXPIRED;
    /// <summary>The match ended here first, so nothing is known of it.</summary>
    public const int Ended = RETCON_REASON_ENDED;

    /// <summary>A few words for one of those, or "" for a game's own.</summary>
    public static unsafe string Text(int reason) => Copies.Text(retcon_reason_text(reason));
  }
}
