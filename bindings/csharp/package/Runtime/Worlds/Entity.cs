using System;

namespace Retcon {
  /// <summary>Points at an entity of a World, or at none. Keep its Id, not this.</summary>
  public readonly unsafe struct Entity<T> where T : unmanaged {
    private readonly Lease lease;
    private readonly RawSlot* slot;
    private readonly void* data;

    internal Entity(Lease lease, RawSlot* slot, void* data) {
      this.lease = lease;
      this.slot = slot;
      this.data = data;
      Id = slot->Entity;
    }

    public EntityId Id { get; }
    /// <summary>False if it points at none, or that one has been despawned.</summary>
    public bool Exists =>
        Id != EntityId.None &&
        (lease.IsGood ? slot->Entity == Id : throw lease.Expired($"{typeof(T).Name} entity"));

    /// <summary>Its struct, in place.</summary>
    public ref T Value => ref *(T*)(Exists ? data : throw Missing());
    /// <summary>A player, or Match.NoPlayer.</summary>
    public int Controller => Exists ? slot->Controller : Match.NoPlayer;
    /// <summary>Its controller is its authority.</summary>
    public bool Delegated => Exists && slot->Delegated;

    internal ReadOnlyEntity<T> AsReadOnly() => new ReadOnlyEntity<T>(this);

    private InvalidOperationException Missing() => new InvalidOperationException(
        Id == EntityId.None
            ? $"there is no such {typeof(T).Name}: ask Exists first"
            : $"this {typeof(T).Name} has been despawned");
  }

  /// <summary>Points at an entity of a View, or at none. Keep its Id, not this.</summary>
  public readonly struct ReadOnlyEntity<T> where T : unmanaged {
    private readonly Entity<T> entity;

    internal ReadOnlyEntity(Entity<T> entity) => this.entity = entity;

    public EntityId Id => entity.Id;
    /// <inheritdoc cref="Entity{T}.Exists"/>
    public bool Exists => entity.Exists;
    /// <summary>A copy of its struct.</summary>
    public T Value => entity.Value;
    /// <inheritdoc cref="Entity{T}.Controller"/>
    public int Controller => entity.Controller;
    /// <inheritdoc cref="Entity{T}.Delegated"/>
    public bool Delegated => entity.Delegated;
  }
}
