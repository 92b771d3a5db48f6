import { RetconError } from "./error.js";

/** The right to touch some of a match's memory, for one callback or one frame. */
export class Lease {
  #ended = false;

  constructor(
    /** Completes "was kept past ...". */
    readonly span: string,
    readonly writable: boolean,
  ) {}

  end(): void {
    this.#ended = true;
  }

  check(what: string): void {
    if (this.#ended) throw new RetconError("outOfOrder", `${what} was kept past ${this.span}`);
  }

  checkWrite(what: string): void {
    this.check(what);
    if (!this.writable) throw new RetconError("notAllowed", `${what} cannot be changed in a view`);
  }
}
