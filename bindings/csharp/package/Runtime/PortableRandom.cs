using static Retcon.Native;

namespace Retcon {
  /// <summary>Random numbers that are the same in every language. It can be a field.</summary>
  public unsafe struct PortableRandom {
    private ulong state;

    public PortableRandom(ulong seed) => state = seed;

    /// <summary>One of many independent sequences from one seed.</summary>
    public PortableRandom(ulong seed, ulong stream) => state = retcon_random_stream(seed, stream);

    /// <summary>As a seed, it continues this sequence.</summary>
    public readonly ulong State => state;

    /// <summary>64 bits.</summary>
    public ulong Next() {
      fixed (ulong* random = &state) return retcon_random_next(random);
    }

    /// <summary>At least 0, and below 1.</summary>
    public double Unit() {
      fixed (ulong* random = &state) return retcon_random_unit(random);
    }

    /// <summary>True with that probability.</summary>
    public bool Chance(double probability) => probability > 0 && Unit() < probability;

    /// <summary>From `low` to `high`, both included and all equally likely.</summary>
    public long Between(long low, long high) {
      fixed (ulong* random = &state) return retcon_random_between(random, low, high);
    }
  }
}
