using System.Collections.Generic;
using System.Linq;
using static Retcon.Native;

namespace Retcon {
  // How a match is going.
  public sealed unsafe partial class Match {
    public Phase Phase => retcon_match_phase(Handle);
    /// <summary>True until the match is over and the others need nothing more from here.</summary>
    public bool Active => retcon_match_active(Handle);
    /// <summary>Whether any of this machine's links is.</summary>
    public bool Congested => retcon_match_congested(Handle);

    /// <summary>Takes the oldest event.</summary>
    public bool NextEvent(out MatchEvent happened) {
      RawEvent* raw = retcon_match_next_event(Handle);
      happened = raw != null ? new MatchEvent(raw) : default;
      return raw != null;
    }

    public Stats Stats() {
      var stats = new Stats { StructSize = (uint)sizeof(Stats) };
      retcon_match_stats(Handle, &stats);
      return stats;
    }

    /// <summary>Null if this machine has no link to that one.</summary>
    public LinkStats? LinkStats(int machine) {
      var stats = new LinkStats { StructSize = (uint)sizeof(LinkStats) };
      Status status = retcon_match_link_stats(Handle, machine, &stats, null);
      return status == Status.Ok ? stats : (LinkStats?)null;
    }

    /// <summary>Null if there is no such player.</summary>
    public PlayerStats? PlayerStats(int player) {
      var stats = new PlayerStats { StructSize = (uint)sizeof(PlayerStats) };
      Status status = retcon_match_player_stats(Handle, player, &stats, null);
      return status == Status.Ok ? stats : (PlayerStats?)null;
    }

    /// <summary>Every field, the most often mispredicted first. It allocates.</summary>
    public IReadOnlyList<FieldStats> FieldStats() {
      var all = new List<FieldStats>();
      var raw = new RawFieldStats { StructSize = (uint)sizeof(RawFieldStats) };
      while (retcon_match_field_stats(Handle, (uint)all.Count, &raw)) all.Add(new FieldStats(&raw));
      return all.OrderByDescending(field => field.Corrections).ToList();
    }

    /// <summary>A type's rules, with nothing left automatic. Null on a relay.</summary>
    public Rules? Rules<T>() where T : unmanaged {
      var rules = new Rules { StructSize = (uint)sizeof(Rules) };
      uint type = Context.Game.Entities.IndexOf(typeof(T));
      return retcon_match_rules(Handle, type, &rules) ? rules : (Rules?)null;
    }
  }
}
