using System.Collections.Generic;

namespace Retcon.Testkit {
  /// <summary>A match to simulate. The same scenario gives the same run.</summary>
  public sealed unsafe class Scenario {
    /// <summary>For every machine. The simulator sets Machine and Nonce.</summary>
    public Options Options { get; set; } = new Options();
    public ulong Seed { get; set; } = 1;
    /// <summary>Every direction of every link.</summary>
    public Impairment Link { get; set; }
    /// <summary>Other impairments, for single directions.</summary>
    public List<LinkOverride> Overrides { get; } = new List<LinkOverride>();
    /// <summary>Other clocks and frame rates.</summary>
    public List<MachineModel> Machines { get; } = new List<MachineModel>();
    public List<Incident> Incidents { get; } = new List<Incident>();
    /// <summary>Keeps each machine's recording, for Simulator.Recording.</summary>
    public bool Record { get; set; }
    /// <summary>Encrypts all traffic.</summary>
    public bool Secure { get; set; }

    internal RawScenario Describe(Arena arena) => new RawScenario {
      StructSize = (uint)sizeof(RawScenario),
      Options = arena.Copy(new[] { Options.Describe(arena) }),
      Seed = Seed,
      Link = Link,
      Overrides = Sized(Overrides, arena),
      OverrideCount = (uint)Overrides.Count,
      Machines = Sized(Machines, arena),
      MachineCount = (uint)Machines.Count,
      Incidents = Sized(Incidents, arena),
      IncidentCount = (uint)Incidents.Count,
      Record = Record,
      Secure = Secure,
    };

    // Each of these structs starts with its size.
    private static T* Sized<T>(List<T> items, Arena arena) where T : unmanaged {
      T* copy = arena.Copy(items.ToArray());
      for (int i = 0; i < items.Count; ++i) *(uint*)(copy + i) = (uint)sizeof(T);
      return copy;
    }
  }
}
