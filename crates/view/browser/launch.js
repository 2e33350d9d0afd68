import { chromium, firefox } from "playwright-core";

// package.json holds Playwright at 1.64, since later ones send a command that Firefox ESR lacks.

/** Starts the Firefox that FIREFOX names, or else the Chromium that CHROMIUM does, with its own traffic turned off. */
export function launch() {
  if (process.env.FIREFOX) return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX });
  return chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"] });
}
