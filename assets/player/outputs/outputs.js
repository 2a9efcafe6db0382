// The Share and Export dialogs.

import { download } from "../downloads.js";

export class Outputs {
  constructor(player) {
    player.on(player.element, "click", ({ target }) => {
      if (target.dataset.sheet) download(player, target.dataset.sheet);
    });
  }
}
