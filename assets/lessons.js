// The function that the lessons' index calls. A step's card is run by player/guide.js.
window.dash_clientside = {
  ...window.dash_clientside,
  lessons: {
    showProgress() {
      import("./player/progress.js").then(async ({ showCourse }) => {
        // Dash may call before React has put the page in the document.
        while (!document.querySelector("#course #go-on")) await new Promise(requestAnimationFrame);
        showCourse(document.querySelector("#course"));
      });
      return "main";
    },
  },
};
