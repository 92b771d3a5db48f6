using System;
using System.Runtime.CompilerServices;

namespace Retcon {
  /// <summary>Writes the game's own state, and returns how many bytes that took.</summary>
  public delegate int Saver(Span<byte> bytes);

  /// <summary>Puts back the state that a Saver wrote.</summary>
  public delegate void Loader(ReadOnlySpan<byte> bytes);

  /// <summary>
  /// What a game declares apart from its input. Each match keeps the game as it was at its start.
  /// </summary>
  public abstract unsafe class Game {
    private protected Game(string name, uint version, Layout input) {
      Name = name ?? throw new ArgumentNullException(nameof(name));
      Version = version;
      Input = input;
    }

    /// <summary>Machines refuse each other unless name, version and settings are equal.</summary>
    public string Name { get; }
    public uint Version { get; }
    /// <summary>A number for the map, the rules, or a hash of them.</summary>
    public ulong Settings { get; set; }
    /// <summary>How many requests the authority takes from one player; 0 means 20.</summary>
    public int RequestsPerSecond { get; set; }

    /// <summary>Spawns the first entities, for that many players.</summary>
    public Action<World, int>? Setup { get; set; }
    /// <summary>
    /// Hears on the server of each Match.Shoot, just before a step. It judges the shot with
    /// world.SeenBy(shot.Player).Shoot(shot.Query), or declines it by returning.
    /// </summary>
    public Action<World, Shot>? Shot { get; set; }
    /// <summary>Moves a shape along a path among all that never moves: see Scenery.Cast.</summary>
    public Func<Shape, Vec3, Contact?>? Map { get; set; }
    /// <summary>Moves a shape along a path against an entity's, in place of Shape.Cast.</summary>
    public Func<Shape, Vec3, Shape, Contact?>? Collider { get; set; }
    /// <summary>
    /// Hears on a client of each packet of a snapshot, with its entities and tick.
    /// </summary>
    public Action<View, long>? Received { get; set; }
    /// <summary>
    /// On a machine that takes over as the server, puts back what no client knew.
    /// </summary>
    public Action<World, long>? Inherit { get; set; }
    /// <summary>Hashes local regions and opaque state, in place of their bytes.</summary>
    public Func<ulong>? Hash { get; set; }

    internal Layout Input { get; }
    internal Catalogue<EntityAttribute> Entities { get; private set; } = new();
    internal Catalogue<EffectAttribute> Effects { get; private set; } = new();
    internal Catalogue<RequestAttribute> Requests { get; private set; } = new();
    internal EntityHooks[] Hooks { get; private set; } = Array.Empty<EntityHooks>();
    internal RegionData[] Regions { get; private set; } = Array.Empty<RegionData>();
    internal int OpaqueCapacity { get; private set; }
    internal Saver? Save { get; private set; }
    internal Loader? Load { get; private set; }

    // Such state can serve only one match. Snapshots share the count of those.
    internal bool HasOwnState => Save != null || Regions.Length > 0;
    internal StrongBox<int> OpenMatches { get; } = new StrongBox<int>();

    internal abstract bool HasStep { get; }
    internal abstract bool HasSample { get; }
    internal abstract bool HasGuess { get; }
    internal abstract bool HasConfirmed { get; }

    /// <summary>Adds a struct that has [Entity]. All of it rolls back.</summary>
    /// <param name="capacity">In place of the attribute's.</param>
    public void Entity<T>(int? capacity = null) where T : unmanaged {
      EntityAttribute rules = Catalogue<EntityAttribute>.RulesOf(typeof(T));
      rules = rules.WithCapacity(capacity ?? rules.Capacity);
      Entities = Entities.With(Layout.Of<T>(rules.Name), rules);
      CopyHooks();
    }

    /// <summary>Adds a struct that has [Effect].</summary>
    public void Effect<T>() where T : unmanaged {
      EffectAttribute rules = Catalogue<EffectAttribute>.RulesOf(typeof(T));
      Effects = Effects.With(Layout.Of<T>(rules.Name), rules);
    }

    /// <summary>Adds a struct that has [Request].</summary>
    public void Request<T>() where T : unmanaged {
      RequestAttribute rules = Catalogue<RequestAttribute>.RulesOf(typeof(T));
      Requests = Requests.With(Layout.Of<T>(rules.Name), rules);
    }

    /// <summary>
    /// Decides on the server whether a player may know of each T. A spectator is Match.NoPlayer.
    /// </summary>
    public void Visible<T>(Func<View, int, ReadOnlyEntity<T>, bool> call) where T : unmanaged {
      if (call == null) throw new ArgumentNullException(nameof(call));
      HooksOf(typeof(T)).Visible = (world, player, slot) =>
          call(new View(world), player, world.At<T>(slot).AsReadOnly());
    }

    /// <summary>
    /// Keeps a guessed pose out of walls. It must depend on its two arguments alone, as the server
    /// repeats it for a shot.
    /// </summary>
    public void Constrain<T>(Constraint<T> call) where T : unmanaged {
      if (call == null) throw new ArgumentNullException(nameof(call));
      HooksOf(typeof(T)).Constrain = (known, drawn) => call(in *(T*)known, ref *(T*)drawn);
    }

    /// <summary>Gives each T shapes within its HitRadius, in place of that sphere.</summary>
    public void Shapes<T>(Shaper<T> call) where T : unmanaged {
      if (call == null) throw new ArgumentNullException(nameof(call));
      HooksOf(typeof(T)).Shapes = (entity, shapes) => call(in *(T*)entity, shapes);
    }

    /// <summary>Memory that rolls back in place. It is pinned while its one match lasts.</summary>
    /// <param name="local">Its bytes differ between processes, so Hash stands for them.</param>
    /// <param name="changeBytesPerTick">How much change to reserve for; 0: all of it.</param>
    public void Region<T>(string name, T[] data, bool local = false, int changeBytesPerTick = 0)
        where T : unmanaged {
      if (data == null) throw new ArgumentNullException(nameof(data));
      if (changeBytesPerTick < 0) throw new ArgumentOutOfRangeException(nameof(changeBytesPerTick));
      RegionData[] longer = Regions;
      Array.Resize(ref longer, longer.Length + 1);
      longer[longer.Length - 1] =
          new RegionData(name, data, (long)sizeof(T) * data.Length, local, changeBytesPerTick);
      Regions = longer;
    }

    /// <summary>State that only the game can save, in up to `capacity` bytes.</summary>
    public void Opaque(int capacity, Saver save, Loader load) {
      if (capacity <= 0) throw new ArgumentOutOfRangeException(nameof(capacity));
      Load = load ?? throw new ArgumentNullException(nameof(load));
      Save = save ?? throw new ArgumentNullException(nameof(save));
      OpaqueCapacity = capacity;
    }

    // No array here is written once a snapshot may have it, so a shallow copy will do.
    internal Game Snapshot() => (Game)MemberwiseClone();

    internal abstract void RunStep(WorldHandle world, RawStep* step);
    internal abstract void RunSample(int player, long tick, void* input);
    internal abstract void RunGuess(int player, int ageTicks, void* input);
    internal abstract void RunConfirmed(WorldHandle world, RawStep* step, ulong hash);

    private ref EntityHooks HooksOf(Type type) {
      CopyHooks();
      return ref Hooks[Entities.IndexOf(type)];
    }

    private void CopyHooks() {
      var copy = new EntityHooks[Entities.Count];
      Hooks.CopyTo(copy, 0);
      Hooks = copy;
    }
  }
}
