// The map, which the step, the bots and the pictures share.

export interface Area {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export const SHOOTER = 0;
export const TARGET = 1;
export type Player = typeof SHOOTER | typeof TARGET;

export const WIDTH = 15;
export const HEIGHT = 10;

/** Where each player's tank may have its centre. */
export const LANES: Record<Player, Area> = {
  [SHOOTER]: { left: 1, top: 8.4, right: 14, bottom: 9.1 },
  [TARGET]: { left: 1, top: 1, right: 14, bottom: 5.8 },
};

export const TRENCH: Area = { left: 0, top: 6.85, right: WIDTH, bottom: 7.45 };

export const WALLS: readonly Area[] = [
  { left: 0.9, top: 6.75, right: 3.5, bottom: 7.55 },
  { left: 11.5, top: 6.75, right: 14.1, bottom: 7.55 },
];

/** Half the length and half the width of a tank, as it is drawn and as it is hit. */
export const HULL = { x: 0.74, y: 0.62 };
