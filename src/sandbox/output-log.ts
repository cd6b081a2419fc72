/** Keeps the start and the end of a stream of any length. */
export class OutputLog {
  bytes = 0;
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private tailBytes = 0;

  constructor(private readonly keptBytes: number) {}

  add(chunk: Buffer): void {
    const room = Math.max(0, this.keptBytes - this.bytes);
    this.bytes += chunk.length;
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.tail.push(chunk.subarray(room));
    this.tailBytes += chunk.length - room;
    if (this.tailBytes > 2 * this.keptBytes) {
      this.tail = [this.lastBytes()];
      this.tailBytes = this.keptBytes;
    }
  }

  text(): string {
    const cut = this.bytes - 2 * this.keptBytes;
    const gap = Buffer.from(cut > 0 ? `\n[${cut} bytes left out]\n` : '');
    return Buffer.concat([...this.head, gap, this.lastBytes()]).toString();
  }

  private lastBytes(): Buffer {
    return Buffer.concat(this.tail).subarray(-this.keptBytes);
  }
}
