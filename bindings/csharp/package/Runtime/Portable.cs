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
}
