using System;
using static Retcon.Native;

namespace Retcon {
  /// <summary>
  /// Declares a member of an input, entity, effect or request: it is hashed and sent. It may be a
  /// number, a bool, an enum, a fixed buffer, or a struct of one kind of those, such as a vector.
  /// </summary>
  [AttributeUsage(AttributeTargets.Field)]
  public sealed class FieldAttribute : Attribute {
    /// <param name="name">What other machines call it; by default, its name in snake_case.</param>
    public FieldAttribute(string? name = null) => Name = name;

    public string? Name { get; }
    /// <summary>An EntityId is a reference without saying so.</summary>
    public FieldKind Kind { get; set; }

    /// <summary>With High, its range. A value outside is clamped and reported.</summary>
    public double Low { get; set; }
    /// <summary>With Low, its range. If both are 0 it has none.</summary>
    public double High { get; set; }
    /// <summary>The grid that a float is rounded to after each step; 0 keeps every bit.</summary>
    public double Precision { get; set; }
    /// <summary>In place of the entity's.</summary>
    public double Tolerance { get; set; }
    /// <summary>In place of the entity's.</summary>
    public double SnapThreshold { get; set; }
    /// <summary>The field that this one changes, per second: its name, or its nameof.</summary>
    public string? RateOf { get; set; }

    /// <summary>An input that means "just now": no guess or gap repeats it.</summary>
    public bool Momentary { get; set; }
    /// <summary>An input that, while not zero, says what its player sees: for SeenBy.</summary>
    public bool Trigger { get; set; }
    /// <summary>A client steps it ahead of the server: the default in a predicted type.</summary>
    public bool Predicted { get; set; }
    /// <summary>A client sees it as last received, whatever its step writes.</summary>
    public bool Authoritative { get; set; }
    /// <summary>Authoritative and never blended. All such fields change together.</summary>
    public bool Consensus { get; set; }
    /// <summary>Never sent to another client, where it reads as zero.</summary>
    public bool ControllerOnly { get; set; }
    /// <summary>Places the entity, for hit tests and interest. Smooth and rewindable.</summary>
    public bool Position { get; set; }
    /// <summary>An angle or quaternion that turns the entity. Smooth and rewindable.</summary>
    public bool Orientation { get; set; }
    /// <summary>A view blends it. Any other field changes in one step.</summary>
    public bool Smooth { get; set; }
    /// <summary>A counter: nothing glides across a change of it.</summary>
    public bool Teleports { get; set; }
    /// <summary>A hit test sees it as the shooter did.</summary>
    public bool Rewindable { get; set; }
    /// <summary>A counter of respawns: a shot at one life cannot touch the next.</summary>
    public bool Life { get; set; }
    /// <summary>While it is not zero now, the entity blocks shots.</summary>
    public bool Shield { get; set; }
    /// <summary>While it is not zero now, shots pass through.</summary>
    public bool Evasion { get; set; }
    /// <summary>Of an effect, which is the same effect whatever this holds.</summary>
    public bool Incidental { get; set; }

    internal uint Flags =>
        Bit(Momentary, RETCON_FIELD_MOMENTARY) | Bit(Trigger, RETCON_FIELD_TRIGGER) |
        Bit(Predicted, RETCON_FIELD_PREDICTED) | Bit(Authoritative, RETCON_FIELD_AUTHORITATIVE) |
        Bit(Consensus, RETCON_FIELD_CONSENSUS) | Bit(ControllerOnly, RETCON_FIELD_CONTROLLER_ONLY) |
        Bit(Position, RETCON_FIELD_POSITION) | Bit(Orientation, RETCON_FIELD_ORIENTATION) |
        Bit(Smooth, RETCON_FIELD_SMOOTH) | Bit(Teleports, RETCON_FIELD_TELEPORTS) |
        Bit(Rewindable, RETCON_FIELD_REWINDABLE) | Bit(Life, RETCON_FIELD_LIFE) |
        Bit(Shield, RETCON_FIELD_SHIELD) | Bit(Evasion, RETCON_FIELD_EVASION) |
        Bit(Incidental, RETCON_FIELD_INCIDENTAL);

    internal static uint Bit(bool isSet, uint bit) => isSet ? bit : 0;
  }
}
