using System;
using static Retcon.Native;

namespace Retcon {
  // What a game draws and plays.
  public sealed unsafe partial class Match {
    /// <summary>The newest state, as it was simulated or received.</summary>
    public View State() => Lend(retcon_match_state(Handle));

    /// <summary>What to draw, at the time of the last update.</summary>
    public View View() => Lend(Checked(retcon_match_view(Handle)));

    /// <summary>When the view has each T, but for those that a client steps.</summary>
    public ViewTime ViewTime<T>() where T : unmanaged =>
        Checked(retcon_match_view_time(Handle, Context.Game.Entities.IndexOf(typeof(T))));

    /// <summary>Null if the view does not have that entity.</summary>
    public Appearance? Appearance(EntityId id) {
      var found = new Appearance { StructSize = (uint)sizeof(Appearance) };
      return Checked(retcon_match_appearance(Handle, id, &found)) ? found : (Appearance?)null;
    }

    /// <summary>Both are on at first, and neither changes the simulation.</summary>
    public void SetAids(bool prediction = true, bool smoothing = true) =>
        retcon_match_set_aids(Handle, prediction, smoothing);

    /// <summary>Takes the next thing to do about an effect. Take all after each update.</summary>
    public bool NextEffect(out Effect effect) {
      RawEffect* raw = retcon_match_next_effect(Handle);
      effect = raw != null ? new Effect(raw, Context.Game.Effects[raw->Type].Layout) : default;
      return Checked(raw != null);
    }

    private View Lend(IntPtr world) =>
        new View(new WorldHandle(new Lease(Context, Context.FrameTicket), world));
  }
}
