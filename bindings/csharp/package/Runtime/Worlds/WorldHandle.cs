using System;
using static Retcon.Native;

namespace Retcon {
  // What a World and a View share: a native world, and the lease on it.
  internal readonly unsafe struct WorldHandle {
    public WorldHandle(Lease lease, IntPtr raw) => (Lease, Raw) = (lease, raw);

    public Lease Lease { get; }
    public IntPtr Raw { get; }

    public MatchContext Check() => Lease.Check("world or view");

    public uint IndexOf<T>() => Check().Game.Entities.IndexOf(typeof(T));

    public Entities<T> Each<T>() where T : unmanaged =>
        new Entities<T>(Lease, retcon_world_entities(Raw, IndexOf<T>()));

    public Entity<T> At<T>(int slot) where T : unmanaged => slot < 0 ? default : Each<T>().At(slot);

    public Entity<T> Find<T>(EntityId id) where T : unmanaged =>
        At<T>(retcon_world_find(Raw, IndexOf<T>(), id));

    public Entity<T> First<T>() where T : unmanaged {
      Entities<T> all = Each<T>();
      return all.MoveNext() ? all.Current : default;
    }

    public Entity<T> ControlledBy<T>(int player) where T : unmanaged {
      foreach (Entity<T> entity in Each<T>()) {
        if (entity.Controller == player) return entity;
      }
      return default;
    }

    public Moment Moment(MomentKind kind, int player, ViewTime time = default) {
      Check();
      return new Moment(this, new RawMoment { Kind = kind, Player = player, Time = time });
    }
  }
}
