using System;
using static Retcon.Native;

namespace Retcon {
  /// <summary>A world at one moment, for hit tests. It lasts as long as that world.</summary>
  public readonly unsafe struct Moment {
    private readonly WorldHandle world;
    private readonly RawMoment moment;

    internal Moment(WorldHandle world, RawMoment moment) =>
        (this.world, this.moment) = (world, moment);

    /// <summary>Finds the first thing that the query's shape touches along its path.</summary>
    public Receipt Cast(Query query) {
      RawMoment when = Begin(out Receipt receipt);
      query = query.Sized();
      retcon_world_cast(world.Raw, &when, &query, &receipt);
      return End(receipt);
    }

    /// <summary>A cast whose receipt the authority and the shooter get from NextReceipt.</summary>
    public Receipt Shoot(Query query) {
      RawMoment when = Begin(out Receipt receipt);
      query = query.Sized();
      retcon_world_shoot(world.Raw, &when, &query, &receipt);
      return End(receipt);
    }

    /// <summary>
    /// Writes a receipt for each entity that the shape overlaps, or one refusal, while there is
    /// room. Returns how many there were in all.
    /// </summary>
    public int Overlap(Shape shape, Span<Receipt> found, Skip skip = Skip.None) {
      RawMoment when = Begin(out Receipt blank);
      Query query = new Query { Shape = shape, Skip = skip }.Sized();
      found.Fill(blank);
      fixed (Receipt* first = found) {
        Receipt* room = found.IsEmpty ? &blank : first;
        return End((int)retcon_world_overlap(world.Raw, &when, &query, room, (uint)found.Length));
      }
    }

    /// <summary>
    /// An entity's struct as hit tests have it. Null if the moment is refused, or with
    /// Refusal.None if it was not there or is gone now.
    /// </summary>
    public T? Recall<T>(EntityId id, out Refusal refusal) where T : unmanaged {
      RawMoment when = Begin(out _);
      T value = default;
      Refusal why = Refusal.None;
      bool found = retcon_world_recall(world.Raw, &when, world.IndexOf<T>(), id, &value, &why);
      refusal = why;
      return End(found) ? value : (T?)null;
    }

    /// <summary>Moves a projectile on by one tick. It is a miss while it is still flying.</summary>
    public Receipt Fly(ref Projectile projectile, Skip skip = Skip.None) {
      RawMoment when = Begin(out Receipt receipt);
      Projectile flown = Sized(projectile);
      retcon_world_fly(world.Raw, &when, &flown, (uint)skip, &receipt);
      Follow(flown, ref projectile);
      return End(receipt);
    }

    /// <summary>Flies it for each whole tick from this moment to now, with a receipt.</summary>
    public Receipt CatchUp(ref Projectile projectile, Skip skip = Skip.None, ulong tag = 0) {
      RawMoment when = Begin(out Receipt receipt);
      Projectile flown = Sized(projectile);
      retcon_world_catch_up(world.Raw, &when, &flown, (uint)skip, tag, &receipt);
      Follow(flown, ref projectile);
      return End(receipt);
    }

    /// <summary>Where a projectile will be, for up to as many ticks as there are points.</summary>
    public Forecast Forecast(Projectile projectile, Span<Vec3> points, Skip skip = Skip.None) {
      RawMoment when = Begin(out Receipt end);
      projectile = Sized(projectile);
      fixed (Vec3* first = points) {
        uint count = retcon_world_forecast(
            world.Raw, &when, &projectile, (uint)skip, first, (uint)points.Length, &end);
        return new Forecast(points.Slice(0, (int)count), End(end));
      }
    }

    private static Projectile Sized(Projectile projectile) {
      projectile.StructSize = (uint)sizeof(Projectile);
      return projectile;
    }

    private static void Follow(in Projectile flown, ref Projectile projectile) =>
        (projectile.Position, projectile.Velocity, projectile.Bounces) =
            (flown.Position, flown.Velocity, flown.Bounces);

    private RawMoment Begin(out Receipt blank) {
      if (world.Lease.Check("moment").IsJudging) {
        throw new InvalidOperationException(
            "Map, Collider, Shapes and Constrain cannot make hit tests");
      }
      blank = new Receipt { StructSize = (uint)sizeof(Receipt) };
      return moment;
    }

    private T End<T>(T result) {
      world.Check().Fault.Rethrow();
      return result;
    }
  }

  /// <summary>Where a projectile will be after each tick, and what stops it.</summary>
  public readonly ref struct Forecast {
    internal Forecast(Span<Vec3> points, Receipt end) {
      Points = points;
      End = end;
    }

    public Span<Vec3> Points { get; }
    /// <summary>What stops it.</summary>
    public Receipt End { get; }
  }
}
