// The playhead. Its position is in steps, and falls between them while playing.

const STEPS_PER_SECOND = 40;

export class Clock {
  position = 0;
  reached = 0;
  playing = false;
  multiple = 1;

  get step() {
    return Math.floor(this.position);
  }

  get speed() {
    return STEPS_PER_SECOND * this.multiple;
  }

  jump(step, reached = this.reached) {
    this.position = step;
    this.reached = Math.max(reached, step);
  }

  /** Moves on, but not past `limit`. Near it, keeps to the `supply` of steps: slow is better than jerky. */
  advance(seconds, limit, supply) {
    const secondsInHand = (limit - this.position) / this.speed;
    const speed =
      secondsInHand < 0.25 ? Math.min(this.speed, supply * (0.8 + 2 * secondsInHand)) : this.speed;
    this.position = Math.min(limit, this.position + speed * Math.min(seconds, 0.1));
    this.reached = Math.max(this.reached, this.step);
  }
}
