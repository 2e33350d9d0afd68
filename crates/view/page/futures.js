// The page of two futures: keeps their viewers at one frame, and goes to a frame that is picked in their story.
const viewers = [...document.querySelectorAll("iframe")].map(({ contentWindow }) => contentWindow);
let present = Number(document.body.dataset.frame);

/** @param {number} frame @param {MessageEventSource | null} from - the viewer that is there already */
function goTo(frame, from) {
  present = frame;
  viewers.filter((viewer) => viewer !== from).forEach((viewer) => viewer?.postMessage(frame, "*"));
}

window.addEventListener("message", ({ source, data }) => {
  if (viewers.some((viewer) => viewer === source)) goTo(Number.isInteger(data) ? data : present, data === "ready" ? null : source);
});
document.querySelectorAll("button").forEach((button) => (button.onclick = () => goTo(Number(button.textContent), null)));
goTo(present, null);
document.body.ariaBusy = "false";

export {};
