using System;

namespace Retcon {
  /// <summary>
  /// Declares a struct as a type of entity, with its rules. What is left as Options.Automatic
  /// follows from the preset and the match.
  /// </summary>
  [AttributeUsage(AttributeTargets.Struct)]
  public sealed class EntityAttribute : Attribute {
    /// <param name="name">What other machines call it; by default, its name in snake_case.</param>
    public EntityAttribute(string? name = null) => Name = name;

    public string? Name { get; }
    /// <summary>How many there can be at once.</summary>
    public int Capacity { get; set; }

    public Preset Preset { get; set; } = Preset.Arcade;
    /// <inheritdoc cref="Rules.Prediction"/>
    public Predict Prediction { get; set; } = Predict.AsPreset;
    /// <inheritdoc cref="Rules.PredictionTicks"/>
    public int PredictionTicks { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.HistoryTicks"/>
    public int HistoryTicks { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.Tolerance"/>
    public double Tolerance { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.SnapThreshold"/>
    public double SnapThreshold { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.Display"/>
    public DisplayMode Display { get; set; } = DisplayMode.AsPreset;
    /// <inheritdoc cref="Rules.InterpolationDelayMs"/>
    public int InterpolationDelayMs { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.ExtrapolationWindowMs"/>
    public int ExtrapolationWindowMs { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.CompensationWindowMs"/>
    public int CompensationWindowMs { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.PredictedSpawns"/>
    public bool PredictedSpawns { get; set; }
    /// <inheritdoc cref="Rules.Delegable"/>
    public bool Delegable { get; set; }
    /// <inheritdoc cref="Rules.VisibleWithin"/>
    public double VisibleWithin { get; set; }
    /// <inheritdoc cref="Rules.Priority"/>
    public double Priority { get; set; } = 1;
    /// <inheritdoc cref="Rules.ExtrapolationOrder"/>
    public int ExtrapolationOrder { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.FadeMs"/>
    public int FadeMs { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.HitRadius"/>
    public double HitRadius { get; set; }
    /// <inheritdoc cref="Rules.Obstacle"/>
    public bool Obstacle { get; set; }
    /// <inheritdoc cref="Rules.ClaimTolerance"/>
    public double ClaimTolerance { get; set; } = Options.Automatic;
    /// <inheritdoc cref="Rules.MaxRewindMs"/>
    public int MaxRewindMs { get; set; } = Options.Automatic;

    // A runtime may hand out one attribute to all who ask.
    internal EntityAttribute WithCapacity(int capacity) {
      var copy = (EntityAttribute)MemberwiseClone();
      copy.Capacity = capacity;
      return copy;
    }

    internal unsafe Rules Describe() => new Rules {
      StructSize = (uint)sizeof(Rules),
      Preset = Preset,
      Prediction = Prediction,
      PredictionTicks = PredictionTicks,
      HistoryTicks = HistoryTicks,
      Tolerance = Tolerance,
      SnapThreshold = SnapThreshold,
      Display = Display,
      InterpolationDelayMs = InterpolationDelayMs,
      ExtrapolationWindowMs = ExtrapolationWindowMs,
      CompensationWindowMs = CompensationWindowMs,
      PredictedSpawns = PredictedSpawns,
      Delegable = Delegable,
      VisibleWithin = VisibleWithin,
      Priority = Priority,
      ExtrapolationOrder = ExtrapolationOrder,
      FadeMs = FadeMs,
      HitRadius = HitRadius,
      Obstacle = Obstacle,
      ClaimTolerance = ClaimTolerance,
      MaxRewindMs = MaxRewindMs,
    };
  }
}
