using static Retcon.Native;

namespace Retcon {
  /// <summary>The entities that a callback may change. It lasts until that returns.</summary>
  public readonly unsafe struct World {
    private readonly WorldHandle world;

    internal World(WorldHandle world) => this.world = world;

    public static implicit operator View(World world) => new View(world.world);

    /// <summary>In slot order. A loop over them may spawn and despawn.</summary>
    public Entities<T> Each<T>() where T : unmanaged => world.Each<T>();

    /// <summary>It does not exist if it is gone, or of another type.</summary>
    public Entity<T> Find<T>(EntityId id) where T : unmanaged => world.Find<T>(id);

    /// <summary>For types of which there is one, such as a score board.</summary>
    public Entity<T> First<T>() where T : unmanaged => world.First<T>();

    /// <summary>The first that the player controls.</summary>
    public Entity<T> ControlledBy<T>(int player) where T : unmanaged =>
        world.ControlledBy<T>(player);

    /// <summary>What a shot has hit, if that is a T. None if it missed or was blocked.</summary>
    public Entity<T> Victim<T>(Receipt receipt) where T : unmanaged =>
        Find<T>(receipt.Hit ? receipt.Entity : EntityId.None);

    /// <summary>
    /// This world as it is, for hit tests that never touch what `player` controls.
    /// </summary>
    public Moment Now(int player = Match.NoPlayer) => world.Moment(MomentKind.Now, player);

    /// <summary>As that player saw it when it pulled a trigger or fired a shot.</summary>
    public Moment SeenBy(int player) => world.Moment(MomentKind.Seen, player);

    /// <summary>On a server, as it was.</summary>
    public Moment At(ViewTime time, int player = Match.NoPlayer) =>
        world.Moment(MomentKind.Past, player, time);

    /// <summary>
    /// Gives no entity if the type is at its capacity, or there is no such player.
    /// </summary>
    public Entity<T> Spawn<T>(in T value, int controller = Match.NoPlayer) where T : unmanaged {
      Entity<T> entity = world.At<T>(retcon_world_spawn(world.Raw, world.IndexOf<T>(), controller));
      if (entity.Exists) entity.Value = value;
      return entity;
    }

    /// <summary>False if it was already gone.</summary>
    public bool Despawn(EntityId id) {
      world.Check();
      return retcon_world_despawn(world.Raw, id);
    }

    /// <summary>
    /// Gives an entity to a player, or to none. The server is then its authority.
    /// </summary>
    public bool SetController(EntityId id, int player) {
      world.Check();
      return retcon_world_set_controller(world.Raw, id, player, false);
    }

    /// <summary>Gives an entity to a player, whose machine decides its predicted fields.</summary>
    public bool Delegate(EntityId id, int player) {
      world.Check();
      return retcon_world_set_controller(world.Raw, id, player, true);
    }

    /// <summary>
    /// Emits an effect, which the entity and the player caused. False if this tick has had as many
    /// as its rules allow.
    /// </summary>
    public bool Emit<T>(T effect, EntityId entity = EntityId.None, int player = Match.NoPlayer)
        where T : unmanaged {
      uint type = world.Check().Game.Effects.IndexOf(typeof(T));
      var cause = new Cause { Entity = entity, Player = player };
      return retcon_world_emit(world.Raw, type, &effect, cause);
    }

    /// <summary>This tick's. One that is neither accepted nor rejected is rejected.</summary>
    public Requests<T> Requests<T>() where T : unmanaged =>
        new Requests<T>(world, world.Check().Game.Requests.IndexOf(typeof(T)));
  }
}
