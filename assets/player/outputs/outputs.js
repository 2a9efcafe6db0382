// The Share and Export dialogs.

export class Outputs {
  constructor(player) {
    this.player = player;
  }
}
