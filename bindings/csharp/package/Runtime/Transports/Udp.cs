using System;
using static Retcon.Native;

namespace Retcon {
  /// <summary>One UDP socket and its driver. An address is "host:port".</summary>
  public sealed unsafe class Udp : Driver {
    private readonly IntPtr udp;

    private Udp(IntPtr udp) : base(retcon_udp_driver(udp)) {
      this.udp = udp;
      Port = retcon_udp_port(udp);
    }

    /// <summary>The one that it is bound to.</summary>
    public int Port { get; }

    /// <summary>Binds a socket. Port 0 takes a free one, and "[::]" serves IPv4 and IPv6.</summary>
    public static Udp Open(string address) {
      if (address == null) throw new ArgumentNullException(nameof(address));
      using var arena = new Arena();
      RawError error;
      IntPtr made;
      RetconException.Check(retcon_udp_open(arena.Text(address), &made, &error), &error);
      return new Udp(made);
    }

    /// <summary>Looking up a host's name may block.</summary>
    public void AddPeer(int machine, string address) {
      if (address == null) throw new ArgumentNullException(nameof(address));
      _ = IdleHandle;
      using var arena = new Arena();
      RawError error;
      RetconException.Check(retcon_udp_add_peer(udp, machine, arena.Text(address), &error), &error);
    }
  }
}
