using System;

namespace Retcon {
  /// <summary>
  /// Declares a struct as a request: Match.Request asks, and the step finds it in World.Requests.
  /// retcon_request_type in requests.h describes each rule.
  /// </summary>
  [AttributeUsage(AttributeTargets.Struct)]
  public sealed class RequestAttribute : Attribute {
    /// <param name="name">What other machines call it; by default, its name in snake_case.</param>
    public RequestAttribute(string? name = null) => Name = name;

    public string? Name { get; }
    public int CooldownMs { get; set; }
    public int TimeoutMs { get; set; } = Options.Automatic;
    public bool Predicted { get; set; } = true;

    internal uint Flags => FieldAttribute.Bit(!Predicted, Native.RETCON_REQUEST_UNPREDICTED);
  }
}
