namespace Retcon {
  /// <summary>What a player fired with Match.Shoot.</summary>
  public readonly struct Shot {
    internal unsafe Shot(RawShot* raw) => (Player, Query) = (raw->Player, *raw->Query);

    public int Player { get; }
    public Query Query { get; }
  }
}
