using static Retcon.Native;

namespace Retcon {
  // What a player asks for. Where `player` is null, it is the first local one.
  public sealed unsafe partial class Match {
    /// <summary>Asks on behalf of a local player. It ends in exactly one answer.</summary>
    public RequestId Request<T>(T asked, EntityId target = EntityId.None, int? player = null)
        where T : unmanaged {
      RawError error;
      Check(Request(asked, target, player, out RequestId id, &error), &error);
      return id;
    }

    /// <summary>False while too many requests are open.</summary>
    public bool TryRequest<T>(
        T asked, out RequestId id, EntityId target = EntityId.None, int? player = null)
        where T : unmanaged {
      RawError error;
      return HadRoom(Request(asked, target, player, out id, &error), &error);
    }

    /// <summary>Takes the next request that has ended. Take all after each update.</summary>
    public bool NextAnswer(out Answer answer) {
      Answer? found = Typed(retcon_match_next_answer(Handle));
      answer = found.GetValueOrDefault();
      return found.HasValue;
    }

    /// <summary>How one of this machine's last 64 requests stands; null for any other.</summary>
    public Answer? Answer(RequestId id) => Typed(retcon_match_answer(Handle, id));

    /// <summary>Whether a local player's request for a T would be taken now.</summary>
    public Readiness Readiness<T>(int? player = null) where T : unmanaged {
      var readiness = new Readiness { StructSize = (uint)sizeof(Readiness) };
      uint type = Context.Game.Requests.IndexOf(typeof(T));
      if (retcon_match_readiness(Handle, Local(player), type, &readiness)) return readiness;
      throw new RetconException(Status.InvalidArgument, $"player {player} is not on this machine");
    }

    private Status Request<T>(
        T asked, EntityId target, int? player, out RequestId id, RawError* error)
        where T : unmanaged {
      uint type = Context.Game.Requests.IndexOf(typeof(T));
      id = RequestId.None;
      fixed (RequestId* made = &id) {
        return retcon_match_request(Handle, Local(player), type, &asked, target, made, error);
      }
    }

    private Answer? Typed(RawAnswer* raw) =>
        raw != null ? new Answer(raw, Context.Game.Requests[raw->Type].Layout) : (Answer?)null;
  }

  public partial struct Readiness {
    /// <summary>None is pending, and there is no wait.</summary>
    public readonly bool Ready => Pending == 0 && WaitMs == 0;
  }
}
