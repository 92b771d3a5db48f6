namespace Retcon {
  /// <summary>
  /// A World's entities of one type, in slot order, for foreach. The loop may spawn and despawn.
  /// </summary>
  public unsafe struct Entities<T> where T : unmanaged {
    private readonly Lease lease;
    private readonly RawEntities all;
    private int next;

    internal Entities(Lease lease, RawEntities all) {
      this.lease = lease;
      this.all = all;
      next = 0;
      Current = default;
    }

    public Entity<T> Current { get; private set; }

    public readonly Entities<T> GetEnumerator() => this;

    public bool MoveNext() {
      if (!lease.IsGood) throw lease.Expired($"list of {typeof(T).Name} entities");
      while (next < all.Count && all.Slots[next].Entity == EntityId.None) ++next;
      if (next == all.Count) return false;
      Current = At(next++);
      return true;
    }

    internal readonly Entity<T> At(int slot) =>
        new Entity<T>(lease, all.Slots + slot, (T*)all.Data + slot);
  }

  /// <summary>A View's entities of one type, in slot order, for foreach.</summary>
  public struct ReadOnlyEntities<T> where T : unmanaged {
    private Entities<T> entities;

    internal ReadOnlyEntities(Entities<T> entities) => this.entities = entities;

    public readonly ReadOnlyEntity<T> Current => entities.Current.AsReadOnly();

    public readonly ReadOnlyEntities<T> GetEnumerator() => this;

    public bool MoveNext() => entities.MoveNext();
  }
}
