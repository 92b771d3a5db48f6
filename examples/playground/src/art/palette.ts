// The style sheet has the same colours for the same things.
export const palette = {
  ink: "#070912",
  line: "#252e4a",
  quiet: "#9ca8c7",
  white: "#ffffff",
  shooter: "#35b6ff",
  server: "#d9e4f2",
  target: "#ff6a55",
  rewound: "#3dff9a",
  miss: "#ffb042",
} as const;

/** `colour` is #rrggbb. */
export function faded(colour: string, opacity: number): string {
  const alpha = Math.round(255 * Math.min(Math.max(opacity, 0), 1));
  return colour + alpha.toString(16).padStart(2, "0");
}
