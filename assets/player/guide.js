// A lesson's card beside the live page.

export class Guide {
  constructor(player) {
    this.player = player;
  }

  tick() {}
}
