// The functions that Dash's client-side callbacks call. The player itself is in player/.
// Asked for at once, it loads while Dash starts.
const playerModule = import("./player/player.js");

window.dash_clientside = {
  ...window.dash_clientside,
  itlviz: {
    mount(spec, ids, values) {
      window.itlviz?.stop();
      playerModule.then(async ({ Player }) => {
        // Dash may call before React has put the page in the document.
        const page = () => document.querySelector(`[data-page="${CSS.escape(spec.key)}"]`);
        while (!page()) await new Promise(requestAnimationFrame);
        window.itlviz?.stop();
        window.itlviz = new Player(
          page(),
          spec,
          ids.map((id, index) => ({ ...id, value: values[index] })),
        );
      });
      return "application";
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
