using static Retcon.Native;

namespace Retcon {
  /// <summary>One of this tick's requests, for the step to accept or reject.</summary>
  public readonly unsafe struct Request<T> where T : unmanaged {
    private readonly Lease lease;
    private readonly RawRequest* request;

    internal Request(Lease lease, RawRequest* request) {
      this.lease = lease;
      this.request = request;
    }

    /// <summary>What is asked.</summary>
    public T Value => Copies.Read<T>(Raw->Data);
    public RequestId Id => Raw->Id;
    public int Player => Raw->Player;
    /// <summary>None, or an entity that existed when the tick began.</summary>
    public EntityId Target => Raw->Target;

    private RawRequest* Raw =>
        lease.IsGood ? request : throw lease.Expired($"{typeof(T).Name} request");

    /// <param name="cooldownMs">In place of the type's.</param>
    public void Accept(int? cooldownMs = null) {
      Raw->Outcome = Outcome.Accepted;
      Raw->CooldownMs = cooldownMs ?? Raw->CooldownMs;
    }

    /// <param name="reason">The game's own: 0 or more.</param>
    /// <param name="retryMs">A hint, which the asker's readiness follows.</param>
    public void Reject(int reason, int retryMs = 0) {
      Raw->Outcome = Outcome.Rejected;
      Raw->Reason = reason;
      Raw->RetryMs = retryMs;
    }
  }

  /// <summary>This tick's requests of one type, for foreach.</summary>
  public unsafe struct Requests<T> where T : unmanaged {
    private readonly WorldHandle world;
    private readonly uint type;
    private uint next;

    internal Requests(WorldHandle world, uint type) {
      this.world = world;
      this.type = type;
      next = 0;
      Current = default;
    }

    public Request<T> Current { get; private set; }

    public readonly Requests<T> GetEnumerator() => this;

    public bool MoveNext() {
      world.Check();
      for (RawRequest* raw; (raw = retcon_world_request(world.Raw, next)) != null;) {
        ++next;
        if (raw->Type != type) continue;
        Current = new Request<T>(world.Lease, raw);
        return true;
      }
      return false;
    }
  }
}
