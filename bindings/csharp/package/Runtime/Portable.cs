using static Retcon.Native;

namespace Retcon {
  /// <summary>
  /// Trigonometry that gives the same bits on every platform, unlike System.Math.
  /// </summary>
  public static class Portable {
    public static double Sin(double angle) => retcon_sin(angle);
    public static double Cos(double angle) => retcon_cos(angle);
    public static double Atan2(double y, double x) => retcon_atan2(y, x);
  }

  /// <summary>Random numbers that are the same in every language. It can be a field.</summary>
  public unsafe struct PortableRandom {
    private ulong state;

    public PortableRandom(ulong seed) => state = seed;

    /// <summary>One of many independent sequences from one seed.</summary>
    public PortableRandom(ulong seed, ulong stream) => state = retcon_random_stream(seed, stream);

    public ulong Next() {
      fixed (ulong* random = &state) return retcon_random_next(random);
    }

    /// <summary>At least 0, and below 1.</summary>
    public double Unit() {
      fixed (ulong* random = &state) return retcon_random_unit(random);
    }

    public bool Chance(double probability) => probability > 0 && Unit() < probability;

    /// <summary>From `low` to `high`, both included and all equally likely.</summary>
    public long Between(long low, long high) {
      fixed (ulong* random = &state) return retcon_random_between(random, low, high);
    }
  }
}
