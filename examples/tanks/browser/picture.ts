// The field from above: z runs to the right, and x down.
import { type Vec3, vec3, type View } from "retcon";
import { Shell, Tank } from "../node/tanks.js";

const pixelsPerMetre = 16;
const colours = ["#5ec8f2", "#f2905e", "#9be36f", "#d98cf2"];

export class Picture {
  readonly #canvas: HTMLCanvasElement;
  readonly #pen: CanvasRenderingContext2D;
  #centre = vec3();

  constructor(canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d");
    if (!pen) throw new Error("this browser cannot draw on a canvas");
    this.#canvas = canvas;
    this.#pen = pen;
  }

  /** The point under the mouse, at the height of a tank. */
  pointAt({ offsetX, offsetY }: MouseEvent): Vec3 {
    const { width, clientWidth, clientHeight } = this.#canvas;
    const metres = width / clientWidth / pixelsPerMetre;
    const { x, z } = this.#centre;
    return vec3(
      x + (offsetY - clientHeight / 2) * metres,
      1,
      z + (offsetX - clientWidth / 2) * metres,
    );
  }

  draw(view: View, player: number, landing: Vec3): void {
    const pen = this.#pen;
    const { width, height } = this.#canvas;
    this.#centre = view.controlledBy(Tank, player)?.position ?? this.#centre;
    pen.reset();
    pen.translate(width / 2, height / 2);
    pen.scale(pixelsPerMetre, pixelsPerMetre);
    pen.translate(-this.#centre.z, -this.#centre.x);
    this.#drawGround();
    pen.lineWidth = 0.1;
    pen.strokeStyle = "#8793a5";
    pen.stroke(circle(landing, 0.8));
    for (const { position, controller, hp } of view.each(Tank)) {
      pen.fillStyle = colours[controller % colours.length] ?? "white";
      pen.fill(circle(position, 1));
      pen.fillRect(position.z, position.x - 0.2, 1.7, 0.4);
      pen.fillRect(position.z - 1, position.x - 1.6, hp / 50, 0.25);
    }
    pen.fillStyle = "#ffe28a";
    for (const { position } of view.each(Shell)) pen.fill(circle(position, 0.2 + position.y / 16));
  }

  #drawGround(): void {
    const [x, z] = [Math.round(this.#centre.x / 2) * 2, Math.round(this.#centre.z / 2) * 2];
    this.#pen.fillStyle = "#364253";
    for (let across = -26; across <= 26; across += 2)
      for (let down = -12; down <= 12; down += 2)
        this.#pen.fillRect(z + across, x + down, 0.12, 0.12);
  }
}

function circle(centre: Vec3, radius: number): Path2D {
  const path = new Path2D();
  path.arc(centre.z, centre.x, radius, 0, 2 * Math.PI);
  return path;
}
