namespace Retcon {
  public partial struct Receipt {
    /// <summary>The verdict is Hit.</summary>
    public readonly bool Hit => Verdict == Verdict.Hit;
    /// <summary>The claimed pose was past ClaimTolerance, so the true one was used.</summary>
    public readonly bool Replaced => (Notes & Notes.Replaced) != 0;
    /// <summary>The subject was rewound by MaxRewindMs, and no further.</summary>
    public readonly bool Capped => (Notes & Notes.Capped) != 0;
    /// <summary>The shooter saw the subject extrapolated.</summary>
    public readonly bool Extrapolated => (Notes & Notes.Extrapolated) != 0;
    /// <summary>The shooter saw a correction of the subject fading.</summary>
    public readonly bool Fading => (Notes & Notes.Fading) != 0;
    /// <summary>The subject's shield is up now.</summary>
    public readonly bool Shielded => (Notes & Notes.Shielded) != 0;
    /// <summary>The subject would have been hit, but is evading now.</summary>
    public readonly bool Evaded => (Notes & Notes.Evaded) != 0;
  }

  /// <summary>Extends Refusal.</summary>
  public static class Refusals {
    /// <summary>A few words, such as "the view time is too old".</summary>
    public static unsafe string Text(this Refusal refusal) =>
        Copies.Text(Native.retcon_refusal_text(refusal));
  }
}
