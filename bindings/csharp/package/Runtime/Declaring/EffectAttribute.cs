using System;
using static Retcon.FieldAttribute;
using static Retcon.Native;

namespace Retcon {
  /// <summary>
  /// Declares a struct as an effect: World.Emit makes one, and Match.NextEffect gives it once.
  /// </summary>
  [AttributeUsage(AttributeTargets.Struct)]
  public sealed class EffectAttribute : Attribute {
    /// <param name="name">What other machines call it; by default, its name in snake_case.</param>
    public EffectAttribute(string? name = null) => Name = name;

    public string? Name { get; }
    public Policy Policy { get; set; } = Policy.Cancellable;
    /// <summary>One that a correction moves by up to this is still the same.</summary>
    public int SlackTicks { get; set; }
    /// <summary>Passed on with a cancel. Automatic: 200.</summary>
    public int FadeMs { get; set; } = Options.Automatic;
    /// <summary>That one tick may emit. Automatic: 16, and 4 for each player.</summary>
    public int PerTick { get; set; } = Options.Automatic;
    /// <summary>A server does not send it over a congested link.</summary>
    public bool Decoration { get; set; }
    /// <summary>Only the machine of its cause's player hears of it.</summary>
    public bool Personal { get; set; }
    /// <summary>If not, a client waits for the server's.</summary>
    public bool Predicted { get; set; } = true;

    internal uint Flags =>
        Bit(Decoration, RETCON_EFFECT_DECORATION) | Bit(Personal, RETCON_EFFECT_PERSONAL) |
        Bit(!Predicted, RETCON_EFFECT_UNPREDICTED);
  }
}
