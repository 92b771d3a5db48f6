// Keys and tokens, for `Driver.useSharedKey`, `admitTokens` and `useToken`.
import * as abi from "./abi.js";
import { check, filled } from "./calls.js";
import { checkBytes, copyIn, wasm } from "./memory.js";

/** What a token says of its holder. */
export interface Claims extends Partial<abi.Claims> {
  readonly machine: number;
  readonly expiresUnixS: number;
}

function copyExactly(bytes: Uint8Array, size: number, name: string): number {
  checkBytes(bytes, name);
  if (bytes.length !== size) throw new RangeError(`${name} has ${size} bytes, not ${bytes.length}`);
  return copyIn(bytes, name);
}

export const makeKey = (key: Uint8Array): number => copyExactly(key, abi.KEY_BYTES, "a key");
export const makeToken = (token: Uint8Array): number =>
  copyExactly(token, abi.TOKEN_BYTES, "a token");

/** Draws a key from the system's random source. */
export function generateKey(): Uint8Array {
  return filled(abi.Key, (key) => check((error) => wasm.retcon_key_generate(key, error))).bytes;
}

/** For the back end. A token contains a secret, so hand it over by HTTPS and never log it. */
export function issueToken(key: Uint8Array, claims: Claims): Uint8Array {
  return filled(abi.Token, (token) => {
    check((error) =>
      wasm.retcon_token_issue(makeKey(key), abi.Claims.make(claims, "claims"), token, error),
    );
  }).bytes;
}

/** For its holder, to learn its seat. Without the key, this checks only the format. */
export function readToken(token: Uint8Array): Required<Claims> {
  return filled(abi.Claims, (claims) =>
    check((error) => wasm.retcon_token_read(makeToken(token), claims, error)),
  );
}
