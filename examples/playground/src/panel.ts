// The page's sliders, switches and figures.

import type { Figures } from "./meters.js";
import type { Settings } from "./session.js";
import type { Ruling } from "./sights.js";

export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

export function write(id: string, text: string): void {
  const place = element(id, HTMLElement);
  if (place.textContent !== text) place.textContent = text;
}

const input = (id: string): HTMLInputElement => element(id, HTMLInputElement);
const milliseconds = (ms: number): string => `${ms.toFixed(0)} ms`;

export function readSettings(): Settings {
  return {
    roundTripMs: input("delay").valueAsNumber,
    loss: input("loss").valueAsNumber / 100,
    prediction: input("prediction").checked,
    smoothing: input("smoothing").checked,
    compensation: input("compensation").checked,
  };
}

export function showSliders(): void {
  for (const [id, unit] of Object.entries({ delay: " ms", loss: "%" })) {
    const slider = input(id);
    write(`${id}-value`, slider.value + unit);
    slider.ariaValueText = slider.value + unit;
    const percent = (100 * slider.valueAsNumber) / Number(slider.max);
    slider.style.setProperty("--share", `${percent.toFixed(1)}%`);
  }
}

function showLead(id: string, leadMs: number): void {
  write(id, milliseconds(Math.abs(leadMs)));
  write(`${id}-name`, leadMs < 0 ? "behind the server" : "ahead of the server");
}

export function showFigures(figures: Figures, ruling: Ruling | undefined): void {
  write("round-trip", milliseconds(figures.roundTripMs));
  write("measured-loss", `${(100 * figures.loss).toFixed(0)}%`);
  write("traffic", `${figures.bytesPerSecond.toFixed(0)} B/s`);
  showLead("shooter-offset", figures.shooterLeadMs);
  write("shooter-gap", `${figures.gapMetres.toFixed(1)} m`);
  write("hits", `${String(figures.hits)} of ${String(figures.onTarget)}`);
  write("rewind", ruling ? milliseconds(ruling.rewoundMs) : "–");
  showLead("target-offset", figures.targetLeadMs);
  write("corrections", String(figures.corrections));
}

export function showDriver(role: "shooter" | "target", isVisitor: boolean): void {
  const verb = role === "shooter" ? "shoot" : "drive";
  const gesture = matchMedia("(pointer: coarse)").matches ? "tap" : "click";
  write(`${role}-driver`, isVisitor ? `You ${verb}` : `Bot: ${gesture} to ${verb}`);
  element(`${role}-driver`, HTMLElement).classList.toggle("yours", isVisitor);
}
