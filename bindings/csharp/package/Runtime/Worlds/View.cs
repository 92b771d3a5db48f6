namespace Retcon {
  /// <summary>
  /// Entities to read. One from a match lasts until its next update, and one that is passed to a
  /// callback until that returns.
  /// </summary>
  public readonly struct View {
    private readonly WorldHandle world;

    internal View(WorldHandle world) => this.world = world;

    /// <summary>In slot order.</summary>
    public ReadOnlyEntities<T> Each<T>() where T : unmanaged =>
        new ReadOnlyEntities<T>(world.Each<T>());

    /// <inheritdoc cref="World.Find"/>
    public ReadOnlyEntity<T> Find<T>(EntityId id) where T : unmanaged =>
        world.Find<T>(id).AsReadOnly();

    /// <inheritdoc cref="World.First"/>
    public ReadOnlyEntity<T> First<T>() where T : unmanaged => world.First<T>().AsReadOnly();

    /// <inheritdoc cref="World.ControlledBy"/>
    public ReadOnlyEntity<T> ControlledBy<T>(int player) where T : unmanaged =>
        world.ControlledBy<T>(player).AsReadOnly();

    /// <inheritdoc cref="World.Victim"/>
    public ReadOnlyEntity<T> Victim<T>(Receipt receipt) where T : unmanaged =>
        Find<T>(receipt.Hit ? receipt.Entity : EntityId.None);

    /// <inheritdoc cref="World.Now"/>
    public Moment Now(int player = Match.NoPlayer) => world.Moment(MomentKind.Now, player);

    /// <inheritdoc cref="World.SeenBy"/>
    public Moment SeenBy(int player) => world.Moment(MomentKind.Seen, player);

    /// <inheritdoc cref="World.At"/>
    public Moment At(ViewTime time, int player = Match.NoPlayer) =>
        world.Moment(MomentKind.Past, player, time);
  }
}
