// What leaves and enters a page: links, scene files and exports.

import { Export } from "./export.js";
import { receiveScenes } from "./opening.js";
import { Share } from "./share.js";

export class Outputs {
  constructor(player) {
    this.share = new Share(player);
    this.export = new Export(player);
    if (!player.spec.guide) receiveScenes(player);
  }
}
