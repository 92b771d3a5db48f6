namespace Retcon {
  /// <summary>Something to do about an effect. It is a copy, and may be kept.</summary>
  public readonly struct Effect {
    private readonly RawEffect raw;
    private readonly Payload payload;

    internal unsafe Effect(RawEffect* raw, Layout layout) {
      this.raw = *raw;
      payload = new Payload(layout, raw->Data);
    }

    public EffectAction Action => raw.Action;
    public Policy Policy => raw.Policy;
    /// <summary>Of its type.</summary>
    public string Name => payload.Name;
    /// <summary>The same from its start to its end.</summary>
    public ulong Id => raw.Id;
    /// <summary>Whose step emitted it.</summary>
    public long Tick => raw.Tick;
    public Cause Cause => raw.Cause;
    /// <summary>How long it would have been playing, had it been known at once.</summary>
    public double LateMs => raw.LateMs;
    /// <summary>Over which to stop one that is cancelled.</summary>
    public int FadeMs => raw.FadeMs;

    /// <summary>Whether it is a T, and if so its struct.</summary>
    public bool Is<T>(out T value) where T : unmanaged => payload.Is(out value);
  }
}
