using System.Collections.Generic;
using Retcon;
using UnityEngine;

namespace Tanks {
  // Put this on an empty object, and start `tanks --machine server --listen 127.0.0.1:7000
  // --players 1 --ticks 0`. The arrow keys drive, and Fire1 lobs a shell.
  public sealed class TankPlayer : MonoBehaviour {
    public string Listen = "127.0.0.1:0";
    public string Server = "127.0.0.1:7000";
    public int Machine;
    public int Players = 1;

    private readonly List<GameObject> bodies = new List<GameObject>();
    private Udp udp;
    private Match match;

    private void OnEnable() {
      udp = Udp.Open(Listen);
      udp.AddPeer(Match.Server, Server);
      match = Match.Create(TankGame.Create(), new Options {
        Mode = Mode.Server,
        Machine = Machine,
        Players = Players,
        TickRate = TankGame.TickRate,
      });
    }

    private void Update() {
      if (match == null || !match.Active) return;
      match.SetInput(new Controls {
        Right = (sbyte)Input.GetAxisRaw("Horizontal"),
        Forward = (sbyte)Input.GetAxisRaw("Vertical"),
        Lob = Input.GetButtonDown("Fire1"),
      });
      udp.Update(match);
      Draw(match.View());
      while (match.NextEffect(out Effect effect)) {
        if (effect.Action == EffectAction.Start && effect.Is(out Blast blast)) Debug.Log(blast.At);
      }
      while (match.NextEvent(out MatchEvent news)) {
        if (news.Kind == EventKind.Ended) Debug.Log(news.Message);
      }
    }

    // Unity also calls this before it reloads scripts, which would lose the native objects.
    private void OnDisable() {
      match?.Dispose();
      udp?.Dispose();
      match = null;
    }

    private void Draw(View view) {
      int drawn = 0;
      foreach (ReadOnlyEntity<Tank> tank in view.Each<Tank>()) {
        Place(drawn++, tank.Value.Position, 2);
        if (tank.Controller != Machine) continue;
        Place(drawn++, TankGame.LandingPoint(view, Machine, tank.Value), 0.2f);
      }
      foreach (ReadOnlyEntity<Shell> shell in view.Each<Shell>()) {
        Place(drawn++, shell.Value.Position, 0.5f);
      }
      for (int i = 0; i < bodies.Count; ++i) bodies[i].SetActive(i < drawn);
    }

    private void Place(int index, Vec3 at, float size) {
      if (index == bodies.Count) bodies.Add(GameObject.CreatePrimitive(PrimitiveType.Sphere));
      bodies[index].transform.position = new Vector3((float)at.X, (float)at.Y, (float)at.Z);
      bodies[index].transform.localScale = new Vector3(size, size, size);
    }
  }
}
