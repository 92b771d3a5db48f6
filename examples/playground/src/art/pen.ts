// A canvas that keeps up with its element's size, and the strokes that the pictures share.

import { along, angleOf, clamp, minus, plus, type Point, type Pose } from "../plane.js";
import { faded, palette } from "./palette.js";

export class Pen {
  readonly context: CanvasRenderingContext2D;
  /** The size of a CSS pixel, in the picture's units. */
  pixel = 1;
  width = 0;
  height = 0;

  constructor(readonly canvas: HTMLCanvasElement) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.context = context;
  }

  get isInSight(): boolean {
    const { top, bottom } = this.canvas.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  /** Starts a blank picture that is `width` units across, and fills `frame`. */
  begin(width: number, frame: Element = this.canvas): void {
    const { canvas, context } = this;
    const across = Math.round(frame.clientWidth * devicePixelRatio);
    const down = Math.round(frame.clientHeight * devicePixelRatio);
    if (canvas.width !== across) canvas.width = across;
    if (canvas.height !== down) canvas.height = down;
    this.pixel = width / frame.clientWidth;
    this.width = width;
    this.height = frame.clientHeight * this.pixel;
    context.setTransform(across / width, 0, 0, across / width, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    context.lineCap = context.lineJoin = "round";
  }

  /** Draws with the origin and the x axis at a pose. */
  at(pose: Pose, draw: () => void): void {
    this.context.save();
    this.context.translate(pose.x, pose.y);
    this.context.rotate(pose.heading);
    draw();
    this.context.restore();
  }

  withOpacity(opacity: number, draw: () => void): void {
    if (opacity <= 0) return;
    this.context.save();
    this.context.globalAlpha *= Math.min(opacity, 1);
    draw();
    this.context.restore();
  }

  box(x: number, y: number, width: number, height: number, radius = 0): this {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    return this;
  }

  circle(centre: Point, radius: number): this {
    this.context.beginPath();
    this.context.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
    return this;
  }

  line(points: readonly Point[]): this {
    this.context.beginPath();
    for (const point of points) this.context.lineTo(point.x, point.y);
    return this;
  }

  /** The head of an arrow from `from`. */
  arrowhead(from: Point, tip: Point, pixels: number): this {
    const back = angleOf(minus(from, tip));
    const barb = (angle: number): Point => plus(tip, along(angle, pixels * this.pixel));
    return this.line([barb(back - 0.55), tip, barb(back + 0.55)]);
  }

  fill(paint: string | CanvasGradient): this {
    this.context.fillStyle = paint;
    this.context.fill();
    return this;
  }

  stroke(paint: string | CanvasGradient, pixels: number, dashes: readonly number[] = []): this {
    this.context.strokeStyle = paint;
    this.context.lineWidth = pixels * this.pixel;
    this.context.setLineDash(dashes.map((dash) => dash * this.pixel));
    this.context.stroke();
    return this;
  }

  gradient(from: Point, to: Point, first: string, last: string): CanvasGradient {
    const gradient = this.context.createLinearGradient(from.x, from.y, to.x, to.y);
    gradient.addColorStop(0, first);
    gradient.addColorStop(1, last);
    return gradient;
  }

  glow(centre: Point, radius: number, colour: string, opacity: number): void {
    const { x, y } = centre;
    const gradient = this.context.createRadialGradient(x, y, 0, x, y, radius);
    gradient.addColorStop(0, faded(colour, opacity));
    gradient.addColorStop(0.45, faded(colour, opacity * 0.35));
    gradient.addColorStop(1, faded(colour, 0));
    this.circle(centre, radius).fill(gradient);
  }

  /** Words on a plate, which keeps its size on any screen and stays inside the picture. */
  label(text: string, centre: Point, colour: string, style: "plain" | "loud" = "plain"): void {
    const { context, pixel } = this;
    const loud = style === "loud";
    context.save();
    context.scale(pixel, pixel);
    context.font = `${loud ? "700 13px" : "500 12px"} Roboto, system-ui, sans-serif`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    const halfWidth = context.measureText(text).width / 2 + (loud ? 9 : 7);
    const halfHeight = loud ? 11 : 9;
    const x = clamp(centre.x / pixel, halfWidth + 3, this.width / pixel - halfWidth - 3);
    const y = clamp(centre.y / pixel, halfHeight + 3, this.height / pixel - halfHeight - 3);
    this.box(x - halfWidth, y - halfHeight, 2 * halfWidth, 2 * halfHeight, halfHeight);
    this.fill(loud ? colour : faded(palette.ink, 0.72));
    context.fillStyle = loud ? palette.ink : colour;
    context.fillText(text, x, y + 1);
    context.restore();
  }
}
