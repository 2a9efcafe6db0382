import js from "@eslint/js";
import globals from "globals";

// These are older than the linter. Every other file is linted, with no need to list it.
const UNLINTED = [
  "assets/{bridge,dialogs,lessons,scenes,shortcuts,theme}.js",
  "assets/player/{address,clock,comparison,controls,cursor,curves,downloads,elements}.js",
  "assets/player/{feed,guide,handles,help,hints,layers,listening,log}.js",
  "assets/player/{marks,memory,microphone,names,panel,player,pointer,presenting}.js",
  "assets/player/{progress,readouts,session,stage,tint,tools,transport,uploads}.js",
  "assets/player/wire.js",
  "assets/player/outputs/{export,film,opening,outputs,poster,recorder,share,snapshot}.js",
];

export default [
  { ignores: [".venv/", "dist/", ...UNLINTED] },
  js.configs.recommended,
  { files: ["assets/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
