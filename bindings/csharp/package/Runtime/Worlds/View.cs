namespace Retcon {
  /// <summary>
  /// Entities to read. One from a match lasts until its next update, and one that is passed to a
  /// callback until that returns. World describes each call.
  /// </summary>
  public readonly struct View {
    private readonly WorldHandle world;

    internal View(WorldHandle world) => this.world = world;

    public ReadOnlyEntities<T> Each<T>() where T : unmanaged =>
        new ReadOnlyEntities<T>(world.Each<T>());

    public ReadOnlyEntity<T> Find<T>(EntityId id) where T : unmanaged =>
        world.Find<T>(id).AsReadOnly();

    public ReadOnlyEntity<T> First<T>() where T : unmanaged => world.First<T>().AsReadOnly();

    public ReadOnlyEntity<T> ControlledBy<T>(int player) where T : unmanaged =>
        world.ControlledBy<T>(player).AsReadOnly();

    public Moment Now(int player = Match.NoPlayer) => world.Moment(MomentKind.Now, player);

    public Moment SeenBy(int player) => world.Moment(MomentKind.Seen, player);

    public Moment At(ViewTime time, int player = Match.NoPlayer) =>
        world.Moment(MomentKind.Past, player, time);
  }
}
