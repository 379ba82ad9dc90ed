// One large file in a Durable Object's storage. Many objects can share one Worker's 128 MB of
// memory, so it is never held whole.

const PREFIX = "file:";
const PIECE_SIZE = 256 * 1024;
const SIZE_LIMIT = 64 << 20;

export class StoredFile {
  size = 0;

  constructor(private readonly kv: SyncKvStorage) {}

  async write(body: ReadableStream): Promise<void> {
    this.remove();
    const reader = body.getReader({ mode: "byob" });
    for (let number = 0; ; number++) {
      const { value } = await reader.readAtLeast(PIECE_SIZE, new Uint8Array(PIECE_SIZE));
      if (!value?.length) {
        return;
      }
      if ((this.size += value.length) > SIZE_LIMIT) {
        await reader.cancel();
        throw new Error(`it is larger than ${SIZE_LIMIT >> 20} MiB`);
      }
      this.kv.put(PREFIX + number, value);
    }
  }

  read(): ReadableStream<Uint8Array> {
    let number = 0;
    return new ReadableStream({
      pull: (controller) => {
        const piece = this.kv.get<Uint8Array>(PREFIX + number++);
        return piece ? controller.enqueue(piece) : controller.close();
      },
    });
  }

  /** Also removes what an earlier instance of the object left. */
  remove(): void {
    this.size = 0;
    for (let number = 0; this.kv.delete(PREFIX + number); number++);
  }
}
