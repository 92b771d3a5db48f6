using System;

namespace Retcon {
  /// <summary>
  /// Declares a struct as a request: Match.Request asks, and the step finds it in World.Requests.
  /// </summary>
  [AttributeUsage(AttributeTargets.Struct)]
  public sealed class RequestAttribute : Attribute {
    /// <param name="name">What other machines call it; by default, its name in snake_case.</param>
    public RequestAttribute(string? name = null) => Name = name;

    public string? Name { get; }
    /// <summary>From the tick that accepts one, until that player's next.</summary>
    public int CooldownMs { get; set; }
    /// <summary>After which no step is given it. Automatic: 2,000.</summary>
    public int TimeoutMs { get; set; } = Options.Automatic;
    /// <summary>If not, a client's own step is not given it.</summary>
    public bool Predicted { get; set; } = true;

    internal uint Flags => FieldAttribute.Bit(!Predicted, Native.RETCON_REQUEST_UNPREDICTED);
  }
}
