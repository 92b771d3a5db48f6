export async function read(url: URL | string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${String(url)}: status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
