// Joins the page to the match, and keeps its time.

import { SHOOTER, TARGET, type Player } from "./arena.js";
import { drawChart } from "./art/chart.js";
import { Floor } from "./art/floor.js";
import { palette } from "./art/palette.js";
import { Pen } from "./art/pen.js";
import { drawServer, drawShooter, drawTarget, REWIND_SHOWN_MS } from "./art/screens.js";
import { element, readSettings, showDriver, showFigures, showSliders, write } from "./panel.js";
import { Pilot } from "./pilot.js";
import { Session } from "./session.js";
import { MEMORY_MS } from "./sights.js";

const SLOW_SPEED = 0.25;
/** A hidden tab gets no frames, and must not make up for them on its return. */
const LONGEST_FRAME_MS = 100;
/** The clients' clocks take about this long to follow a change of the link. */
const SETTLING_MS = 3000;
const FIGURES_EVERY_MS = 250;

const canvas = (id: string): HTMLCanvasElement => element(id, HTMLCanvasElement);
const button = (id: string): HTMLButtonElement => element(id, HTMLButtonElement);

export class Playground {
  private readonly pilots: Record<Player, Pilot>;
  private readonly session: Session;
  private readonly chart = new Pen(canvas("chart"));
  private readonly stages = (
    [
      ["shooter", drawShooter],
      ["server", drawServer],
      ["target", drawTarget],
    ] as const
  ).map(([name, draw]) => ({
    pen: new Pen(canvas(`${name}-screen`)),
    floor: new Floor(palette[name]),
    draw,
  }));
  private paused = false;
  private slow = false;
  private isStale = true;
  private figuresAgeMs = 0;

  constructor() {
    const resume = (): void => {
      this.setPaused(false);
    };
    this.pilots = {
      [SHOOTER]: new Pilot(canvas("shooter-screen"), resume),
      [TARGET]: new Pilot(canvas("target-screen"), resume),
    };
    this.session = new Session(readSettings(), this.pilots);
    this.listen();
    showSliders();
    // A visitor arrives in the middle of the match: at a still of a shot, if motion is unwelcome.
    this.session.advance(SETTLING_MS + MEMORY_MS);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) this.showNextShot();
    this.showPanel();
  }

  frame(elapsedMs: number): void {
    if (!this.paused) {
      const ms = Math.min(elapsedMs, LONGEST_FRAME_MS);
      for (const pilot of Object.values(this.pilots)) pilot.wait(ms);
      this.session.advance(this.slow ? ms * SLOW_SPEED : ms);
      this.figuresAgeMs += elapsedMs;
      if (this.figuresAgeMs > FIGURES_EVERY_MS) this.showPanel();
    }
    if (!this.paused || this.isStale) this.draw();
  }

  private listen(): void {
    document.addEventListener("input", () => {
      showSliders();
      this.session.change(readSettings());
    });
    document.addEventListener("change", () => {
      if (this.paused) this.showNextShot(SETTLING_MS);
    });
    document.addEventListener("keydown", (event) => {
      // The arrows and space are left to scroll the page and work its controls.
      if (event.defaultPrevented || !event.code.startsWith("Key")) return;
      if (this.pilots[TARGET].press(event)) canvas("target-screen").focus();
    });
    addEventListener("resize", () => (this.isStale = true));
    button("pause").addEventListener("click", () => {
      this.setPaused(!this.paused);
    });
    button("next-shot").addEventListener("click", () => {
      this.showNextShot();
    });
    button("slow").addEventListener("click", () => {
      this.slow = !this.slow;
      button("slow").ariaPressed = String(this.slow);
    });
  }

  private setPaused(paused: boolean): void {
    this.paused = paused;
    this.isStale = true;
    write("pause", paused ? "Play" : "Pause");
    this.showPanel();
  }

  /** Lets the bots play on unseen, and stops just after the server has judged a shot. */
  private showNextShot(afterMs = 0): void {
    for (const pilot of Object.values(this.pilots)) pilot.release();
    this.session.advance(afterMs);
    this.session.advanceToRuling();
    this.session.advance(REWIND_SHOWN_MS);
    this.setPaused(true);
  }

  private showPanel(): void {
    const figures = this.session.meters.read();
    if (figures) showFigures(figures, this.session.sights.rulings.at(-1));
    showDriver("shooter", this.pilots[SHOOTER].isPlaying);
    showDriver("target", this.pilots[TARGET].isPlaying);
    this.figuresAgeMs = 0;
  }

  private draw(): void {
    const { sights } = this.session;
    const { prediction } = readSettings();
    // A still is drawn just once, so it needs the pictures that are out of sight too.
    const isNeeded = (pen: Pen): boolean => this.paused || pen.isInSight;
    for (const { pen, floor, draw } of this.stages.filter(({ pen }) => isNeeded(pen))) {
      floor.draw(pen);
      draw(pen, sights, prediction);
    }
    if (isNeeded(this.chart)) drawChart(this.chart, sights);
    this.isStale = false;
  }
}
