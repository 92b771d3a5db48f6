using System;

namespace Retcon {
  /// <summary>One tick's inputs. It lasts until its callback returns.</summary>
  public readonly unsafe struct Step<TInput> where TInput : unmanaged {
    private readonly Lease lease;
    private readonly RawStep* step;

    internal Step(Lease lease, RawStep* step) {
      this.lease = lease;
      this.step = step;
    }

    public long Tick => Raw->Tick;
    public int Players => Raw->Players;

    private RawStep* Raw => lease.IsGood ? step : throw lease.Expired("step");

    /// <summary>That player is in the match at this tick.</summary>
    public bool Present(int player) => IsPlayer(player) && Raw->Present[player] != 0;

    /// <summary>This is the first tick with that player.</summary>
    public bool Joined(int player) => Present(player) && !WasPresent(player);

    /// <summary>This is the first tick without that player.</summary>
    public bool Left(int player) => !Present(player) && WasPresent(player);

    /// <summary>All zero for a player who is absent or does not exist.</summary>
    public TInput Input(int player) => Present(player)
        ? Copies.Read<TInput>((byte*)Raw->Inputs + player * Raw->InputStride)
        : default;

    /// <summary>
    /// Spawns `make(player)` for each player who joins in this tick, if the type has room, and
    /// despawns those whose controller has left. Call it in every step.
    /// </summary>
    public void Seat<T>(World world, Func<int, T> make) where T : unmanaged {
      if (make == null) throw new ArgumentNullException(nameof(make));
      foreach (Entity<T> entity in world.Each<T>()) {
        if (Left(entity.Controller)) world.Despawn(entity.Id);
      }
      for (int player = 0; player < Players; ++player) {
        if (Joined(player)) world.Spawn(make(player), player);
      }
    }

    /// <summary>Gives each T whose controller has left to nobody. Call it in every step.</summary>
    public void Vacate<T>(World world) where T : unmanaged {
      foreach (Entity<T> entity in world.Each<T>()) {
        if (Left(entity.Controller)) world.SetController(entity.Id, Match.NoPlayer);
      }
    }

    /// <summary>Makes this tick the last, once it is final. A client has no say.</summary>
    public void EndMatch() => Raw->EndsMatch = true;

    private bool IsPlayer(int player) => player < Players && player >= 0;

    private bool WasPresent(int player) => IsPlayer(player) && Raw->WasPresent[player] != 0;
  }
}
