using System;
using static Retcon.FieldAttribute;
using static Retcon.Native;

namespace Retcon {
  /// <summary>
  /// Declares a struct as an effect: World.Emit makes one, and Match.NextEffect gives it once.
  /// retcon_effect_type in effects.h describes each rule.
  /// </summary>
  [AttributeUsage(AttributeTargets.Struct)]
  public sealed class EffectAttribute : Attribute {
    /// <param name="name">What other machines call it; by default, its name in snake_case.</param>
    public EffectAttribute(string? name = null) => Name = name;

    public string? Name { get; }
    public Policy Policy { get; set; } = Policy.Cancellable;
    public int SlackTicks { get; set; }
    public int FadeMs { get; set; } = Options.Automatic;
    public int PerTick { get; set; } = Options.Automatic;
    public bool Decoration { get; set; }
    public bool Personal { get; set; }
    public bool Predicted { get; set; } = true;

    internal uint Flags =>
        Bit(Decoration, RETCON_EFFECT_DECORATION) | Bit(Personal, RETCON_EFFECT_PERSONAL) |
        Bit(!Predicted, RETCON_EFFECT_UNPREDICTED);
  }
}
