using System;
using Retcon;

namespace Tanks {
  // What a game would do with its screen: aim, and show what happens.
  internal sealed class Crew {
    private int hits, blasts;
    private long nextShot;
    private Vec3 landing;

    public void AfterUpdate(Match match, Options options) {
      while (match.NextReceipt(out Receipt receipt)) hits += receipt.Hit ? 1 : 0;
      while (match.NextEffect(out Effect effect)) {
        if (effect.Action == EffectAction.Confirm && effect.Is(out Blast _)) ++blasts;
      }

      int player = match.Machine;
      View view = match.View();
      ReadOnlyEntity<Tank> own = view.ControlledBy<Tank>(player);
      if (player < 0 || !own.Exists || match.Phase != Phase.Running) return;
      landing = TankGame.LandingPoint(view, player, own.Value);
      ReadOnlyEntity<Tank> target = view.ControlledBy<Tank>((player + 1) % options.Players);
      long tick = match.Stats().Tick;
      if (options.Mode != Mode.Server || !target.Exists || tick < nextShot) return;
      nextShot = tick + 15;
      Vec3 path = target.Value.Position - own.Value.Position;
      if (path.Length > 0) match.TryShoot(Query.Ray(own.Value.Position, path));
    }

    public void Print(Match match) {
      Stats stats = match.Stats();
      string finished = match.Phase == Phase.Finished ? "true" : "false";
      string landingZ = FormattableString.Invariant($"{landing.Z:F3}");
      Console.WriteLine(
          $"{{\"machine\": {match.Machine}, \"finished\": {finished}, " +
          $"\"tick\": {stats.ConfirmedTick}, \"hash\": \"{stats.ConfirmedHash:x16}\", " +
          $"\"hits\": {hits}, \"blasts\": {blasts}, \"landing_z\": {landingZ}}}");
    }
  }
}
