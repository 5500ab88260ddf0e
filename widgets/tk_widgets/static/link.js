// Requests to Python, one at a time. Nothing piles up in the kernel, and each request is
// built only when its turn comes, so it sees the result of those before it.
class Link {
  constructor(model, onChange = () => {}) {
    Object.assign(this, { model, onChange, waiting: [], current: null });
    this.receive = (reply, buffers) => {
      if (reply.id !== this.current?.id) return;
      const { then } = this.current;
      this.current = null;
      this.onReply?.(reply);
      then?.(reply, buffers);
      this.advance();
    };
    model.on("msg:custom", this.receive);
  }

  get busy() {
    return this.current !== null;
  }

  // `build` gives the request, or nothing if it only had to wait its turn.
  // It replaces the last waiting task if that has the same `key`, as a slider's older positions do.
  send(build, { key, then } = {}) {
    if (key && this.waiting.at(-1)?.key === key) this.waiting.pop();
    this.waiting.push({ build, key, then });
    this.advance();
  }

  advance() {
    while (!this.current && this.waiting.length) {
      const { build, then } = this.waiting.shift();
      const request = build();
      if (!request?.ask) continue;
      this.current = { id: uniqueId(), then };
      try {
        this.model.send({ ...request, id: this.current.id });
      } catch {
        // The kernel is gone. The link stays busy, so the widget fades its results and shows WAITING.
      }
    }
    this.onChange();
  }

  close() {
    this.waiting = [];
    this.model.off("msg:custom", this.receive);
  }
}

const WAITING = "Waiting for Python. If the kernel was restarted, run this cell again: it restores your work.";
