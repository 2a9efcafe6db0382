// The functions that Dash's client-side callbacks call. The player itself is in player/.
// Asked for at once, it loads while Dash starts.
const playerModule = import("./player/player.js");

/** Dash may call before React has put the page in the document. */
async function whenPresent(selector) {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  return document.querySelector(selector);
}

window.dash_clientside = {
  ...window.dash_clientside,
  itlviz: {
    mount(spec, ids, values) {
      window.itlviz?.stop();
      playerModule.then(async ({ Player }) => {
        const page = await whenPresent(`[data-page="${CSS.escape(spec.key)}"]`);
        window.itlviz?.stop();
        window.itlviz = new Player(
          page,
          spec,
          ids.map((id, index) => ({ ...id, value: values[index] })),
        );
      });
      return "application";
    },
    mountTable(spec) {
      window.itlviz?.stop();
      import("./player/table/page.js").then(async ({ TablePage }) => {
        const page = await whenPresent("#table-page");
        window.itlvizTable?.stop();
        window.itlvizTable = new TablePage(page, spec);
      });
      return "";
    },
    cellClicked(click) {
      const { x, y } = click.points[0];
      const names = document.querySelector("#table-matrix .js-plotly-plot").data[0].meta;
      window.itlvizTable?.choose({ pair: [names[x], names[y]] });
    },
    /** The last tab that is marked, or the exhibit after it, names the page. */
    entitle(tabs) {
      const named = tabs?.findLast(({ props }) => props.className || !props.href);
      document.title = named ? `${named.props.children} · itlviz` : "itlviz";
    },
    optionsCame() {
      window.itlviz?.controls.optionsCame();
    },
    controlMoved() {
      for (const { prop_id: property, value } of window.dash_clientside.callback_context.triggered) {
        const id = property.slice(0, property.lastIndexOf("."));
        if (id) window.itlviz?.controls.moved(JSON.parse(id), value);
      }
    },
  },
};
