namespace Retcon {
  /// <summary>
  /// What a match tells its game. Its kind says which members mean something. It is a copy, and
  /// may be kept. Its three strings are made only when they are read.
  /// </summary>
  public readonly unsafe struct MatchEvent {
    private const int NameBytes = Native.RETCON_MAX_NAME_BYTES + 1;

    private readonly RawEvent raw;
    private readonly Names names;

    internal MatchEvent(RawEvent* raw) {
      Names copy = default;
      Copies.Text(raw->EntityType, copy.EntityType, NameBytes);
      Copies.Text(raw->Field, copy.Field, NameBytes);
      this.raw = *raw;
      names = copy;
      Difference = raw->Difference != null ? new Difference(raw->Difference) : null;
    }

    public EventKind Kind => raw.Kind;
    public long Tick => raw.Tick;
    public int Player => raw.Player;
    public int Machine => raw.Machine;
    public long Value => raw.Value;
    public EntityId Entity => raw.Entity;
    /// <summary>In the field's own unit.</summary>
    public double Amount => raw.Amount;
    /// <summary>Of a desync, and null otherwise.</summary>
    public Difference? Difference { get; }

    public string EntityType {
      get {
        Names copy = names;
        return Copies.Text(copy.EntityType);
      }
    }

    public string Field {
      get {
        Names copy = names;
        return Copies.Text(copy.Field);
      }
    }

    /// <summary>A sentence for a log.</summary>
    public string Message {
      get {
        RawEvent copy = raw;
        return Copies.Text(copy.Message);
      }
    }

    public override string ToString() => Message;

    private struct Names {
      public fixed byte EntityType[NameBytes];
      public fixed byte Field[NameBytes];
    }
  }
}
