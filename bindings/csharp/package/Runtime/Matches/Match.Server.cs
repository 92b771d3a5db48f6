using System;
using System.Runtime.InteropServices;
using static Retcon.Native;

namespace Retcon {
  // What a server and its clients say to each other apart from inputs and states. Each Try call
  // returns false, and takes nothing, where its twin would throw with Status.BufferFull.
  public sealed unsafe partial class Match {
    private byte[] messageBuffer = new byte[RETCON_MAX_DATAGRAM_BYTES];

    /// <summary>Sends a message from a client to the server, or back.</summary>
    public void Send(int to, ReadOnlySpan<byte> data, Delivery delivery = Delivery.Reliable) {
      RawError error;
      Check(Send(to, data, delivery, &error), &error);
    }

    /// <summary>False while the link, or the game at its other end, is too far behind.</summary>
    public bool TrySend(int to, ReadOnlySpan<byte> data, Delivery delivery = Delivery.Reliable) {
      RawError error;
      return HadRoom(Send(to, data, delivery, &error), &error);
    }

    /// <summary>Takes a message that has arrived. The next call writes over its bytes.</summary>
    public bool NextMessage(out Message message) {
      RawMessage* raw = retcon_match_next_message(Handle);
      message = raw == null
          ? default
          : new Message(
              raw->From, raw->Delivery, Copies.Into(ref messageBuffer, raw->Data, raw->Size));
      return raw != null;
    }

    /// <summary>Sends a shot, at what the last view showed. It gets one receipt.</summary>
    /// <param name="player">By default, the first local one.</param>
    /// <param name="earlierMs">Claims a view that much older: for a shot that has waited.</param>
    public void Shoot(Query query, int? player = null, double earlierMs = 0) {
      RawError error;
      Check(Shoot(query, player, earlierMs, &error), &error);
    }

    /// <summary>False while too many shots are on their way.</summary>
    public bool TryShoot(Query query, int? player = null, double earlierMs = 0) {
      RawError error;
      return HadRoom(Shoot(query, player, earlierMs, &error), &error);
    }

    /// <summary>Takes the oldest receipt of a shot.</summary>
    public bool NextReceipt(out Receipt receipt) {
      Receipt* raw = retcon_match_next_receipt(Handle);
      receipt = raw != null ? *raw : default;
      return raw != null;
    }

    /// <summary>
    /// Changes an entity from outside the step, as for a tracked hand. It takes all the predicted
    /// fields of `value`, and no other member. False unless it is delegated to a local player.
    /// </summary>
    public bool Edit<T>(EntityId id, T value) where T : unmanaged {
      uint type = Context.Game.Entities.IndexOf(typeof(T));
      void* entity = retcon_match_edit(Handle, type, id);
      if (entity != null) Context.Game.Entities[type].Layout.CopyPredicted(&value, entity);
      return entity != null;
    }

    /// <summary>A server drops a client, or a peer drops a spectator or another peer.</summary>
    public void Kick(int machine) {
      RawError error;
      Check(retcon_match_kick(Handle, machine, &error), &error);
    }

    /// <summary>On the server: replaces ClientBytesPerSecond until that client goes.</summary>
    public void SetBudget(int machine, int bytesPerSecond) {
      RawError error;
      Check(retcon_match_set_budget(Handle, machine, bytesPerSecond, &error), &error);
    }

    private Status Send(int to, ReadOnlySpan<byte> data, Delivery delivery, RawError* error) {
      fixed (byte* first = &MemoryMarshal.GetReference(data)) {
        return retcon_match_send(Handle, to, first, (nuint)data.Length, delivery, error);
      }
    }

    private Status Shoot(Query query, int? player, double earlierMs, RawError* error) {
      query = query.Sized();
      var shot = new RawShot {
        StructSize = (uint)sizeof(RawShot),
        Player = Local(player),
        Query = &query,
        EarlierMs = earlierMs,
      };
      return retcon_match_shoot(Handle, &shot, error);
    }

    private bool HadRoom(Status status, RawError* error) {
      Check(status == Status.BufferFull ? Status.Ok : status, error);
      return status == Status.Ok;
    }
  }
}
